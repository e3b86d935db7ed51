"""Text files and workbooks, as people keep them, read as tables of clean text."""

import datetime
import re

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from config.workbooks import DIVISION_BY_ZERO, Formatted, ods_cell, write_ods, write_workbook
from dicesweep import ConfigError, sweep
from dicesweep.common import limits
from dicesweep.config.source.document import decoded
from dicesweep.config.source.tables.files import Spreadsheets
from support import close

TIDY = [["Name", "To Hit", "Dice"], ["rat", 2, "d4"], ["ox", -1, "2d6+1"]]
TIDY_TEXT = [[str(cell) for cell in row] for row in TIDY]


@pytest.fixture(params=["xlsx", "xls", "ods"])
def book(request, tmp_path):
    return tmp_path / f"game.{request.param}"


def table_in(path, **options):
    return Spreadsheets([path.parent], lambda _: None).table(path.name, **options)


def texts(table):
    return [[row.text(column) for column in table.columns.values()] for row in [table.header, *table.rows]]


def refused(words):
    return pytest.raises(ConfigError, match=re.escape(words))


@pytest.mark.parametrize("expected", [(), ("to_hit",), ("name", "dice")])
def test_an_untidy_tab_gives_the_tidy_table(book, expected):
    rows = [[None, "Dice"], [None, "A bestiary", "draft"], [None, " Name", "To  Hit\n", None, "Dice"], []]
    rows += [[None, "rat ", 2.0, None, "d4", "a note", "and more"], [], [None, "ox", -1, None, "\xa02d6+1"]]
    table = table_in(write_workbook(book, {"Empty": [], "Beasts": rows}), expected=expected)
    assert texts(table) == TIDY_TEXT
    assert table.place(table.rows[1], table.column("TO hit")) == f"{book.name}, tab 'Beasts', row 7, column C (To Hit)"


def test_numbers_read_as_they_would_be_typed(book):
    shown = {
        "35%": Formatted(0.35, "0%"),
        "7%": Formatted(0.07, "0.00%"),
        "0.625%": Formatted(0.00625, "0.0%"),
        "200%": Formatted(2, "0%"),
        "35": Formatted(35, '0"%"'),
        "0.3": 0.1 + 0.2,
        "1/3": 1 / 3,
        "-200/7": -200 / 7,
        "0.333": 0.333,
        "0.00001": 1e-5,
        "10000000000": 1e10,
        "TRUE": True,
    }
    table = table_in(
        write_workbook(book, {"A": [["name", "x"], *([n, cell] for n, cell in enumerate(shown.values()))]})
    )
    assert [table.cell(row, 1) for row in table.rows] == list(shown)


def test_a_fraction_that_is_formatted_as_one_stays_one(tmp_path):
    table = table_in(write_workbook(tmp_path / "a.xlsx", {"A": [["cr", "xp"], [Formatted(0.125, "# ?/?"), 25]]}))
    assert texts(table)[1] == ["1/8", "25"]


@pytest.mark.parametrize(
    ("cell", "problem"),
    [(datetime.date(2024, 1, 4), "'2024-01-04' is a date"), (DIVISION_BY_ZERO, "this cell shows the error '#DIV/0!'")],
)
def test_a_faulty_cell_is_refused_only_if_it_is_used(book, cell, problem):
    write_workbook(book, {"Beasts": [["Name", "HP", "CR"], ["rat", 4, 1], ["ox", "2d6", cell]]})
    study = {"model": "single_roll", "grid": {"beast": str(book)}}
    assert list(sweep(study | {"measure": {"x": "beast.hp"}}).summary["exact"]) == [4, close(7)]
    with refused(f"{book.name}, tab 'Beasts', row 3, column C (CR): {problem}"):
        sweep(study | {"measure": {"x": "beast.cr"}})


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_a_formula_with_no_stored_value_is_refused(tmp_path, name):
    table = table_in(write_workbook(tmp_path / name, {"A": [["name", "hp"], ["rat", "=2*3"]]}))
    with refused("row 2, column B (hp): this cell's formula has no stored value"):
        table.cell(table.rows[0], 1)


def test_a_formula_gives_its_stored_value_unless_that_is_a_placeholder(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for tab, values in {"stored": [6, 0, "d6"], "placeholders": [0, 0, 0]}.items():
            sheet = book.add_worksheet(tab)
            sheet.write_row(0, 0, ["a", "b", "c"])
            for column, value in enumerate(values):
                sheet.write_formula(1, column, "=Z9", None, value)
    stored, placeholders = (table_in(tmp_path / "a.xlsx", tab=tab) for tab in ("stored", "placeholders"))
    assert [stored.cell(stored.rows[0], column) for column in range(3)] == ["6", "0", "d6"]
    with refused("no stored value"):
        placeholders.cell(placeholders.rows[0], 0)


def test_a_cell_that_is_merged_down_belongs_to_each_row(book):
    rows = [["class", "level"], ["Monk", 1], [None, 2], ["Bard", 1], [None, 2]]
    table = table_in(write_workbook(book, {"A": rows}, merged=[(1, 0, 2)]))
    assert [row.text(0) for row in table.rows] == ["Monk", "Monk", "Bard", ""]


def test_tabs(book):
    write_workbook(book, {"Read me": [["Hello"]], "Beasts ": TIDY, "Empty": []})
    assert texts(table_in(book, tab="beasts")) == TIDY_TEXT
    for tab, problem in {"": "several tabs: 'Read me' and", "Baests": "mean 'Beasts '?", "Empty": "is empty"}.items():
        with refused(problem):
            table_in(book, tab=tab)


def test_a_file_is_read_once(book):
    tried = []
    spreadsheets = Spreadsheets([write_workbook(book, {"A": TIDY, "B": TIDY}).parent], tried.append)
    assert spreadsheets.table(book.name, "A").rows[0] is spreadsheets.table(book.name, "a").rows[0]
    assert texts(spreadsheets.table(book.name, "B")) == TIDY_TEXT
    assert tried == [book]


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 3], lambda b: b"", lambda b: b"name,hp\nrat,4\n"])
def test_a_damaged_workbook_is_refused(book, damage):
    book.write_bytes(damage(write_workbook(book, {"A": TIDY}).read_bytes()))
    with refused(f"{book.name} cannot be read as a workbook"):
        table_in(book)


def test_a_small_workbook_with_far_flung_cells_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD400000", 1)
    with refused("which reaches row 400,000 and column XFD, is past the limit of 10,000,000 cells"):
        table_in(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("rows", "text", "limit"), [(10**9, "x", "500,000 rows"), (10**5, "x" * 30_000, "250 MB")], ids=["rows", "text"]
)
def test_a_small_workbook_that_repeats_a_row_without_end_is_refused(tmp_path, rows, text, limit):
    row = f'<table:table-row table:number-rows-repeated="{rows}">{ods_cell(text)}</table:table-row>'
    write_ods(tmp_path / "a.ods", f'<table:table table:name="A">{row}</table:table>')
    with refused(f"limit of {limit}"):
        table_in(tmp_path / "a.ods")


@pytest.mark.parametrize("rows", [[[1] * 50] * 100, [["x" * 30_000]] * 9], ids=["many cells", "one shared text"])
def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(limits, "SPREADSHEET_BYTES", 100_000)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    with refused("unpacks to more than the limit"):
        table_in(tmp_path / "a.xlsx")


def test_a_text_file_of_too_many_rows_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("name,hp\n" + "a,1\n" * (limits.SPREADSHEET_ROWS + 1))
    with refused("a.csv is past the limit of 500,000 rows"):
        table_in(tmp_path / "a.csv")


@pytest.mark.parametrize("expected", [(), ("name",), ("dice",)])
@pytest.mark.parametrize(
    "text",
    [
        "Name|To Hit|Dice|\nrat|2|d4|\nox|-1|2d6+1|\n",
        "| Name | To Hit | Dice |\n|---|--:|:---|\n| rat | 2 | d4 |\n| ox | -1 | 2d6+1 |\n",
        "Name,To Hit,Dice,\nrat,2,d4,a|b|c|d|e|f|g\nox,-1,2d6+1,\n",
        "Beasts, large, small, tame and wild, by Ann\n\nName;To Hit;Dice\nrat;2;d4\nox;-1;2d6+1",
    ],
)
def test_the_separator_is_found(tmp_path, text, expected):
    (tmp_path / "a.csv").write_text(text)
    assert texts(table_in(tmp_path / "a.csv", expected=expected)) == TIDY_TEXT


def test_a_file_with_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("\n,rat,2,d4\n,ox,-1,2d6+1\n")
    assert texts(table_in(tmp_path / "a.csv", columns=TIDY[0])) == TIDY_TEXT


def test_a_repeated_heading_is_refused_only_if_it_is_used(tmp_path):
    (tmp_path / "a.csv").write_text("Name,Notes,HP,notes\nrat,a,4,b\n")
    table = table_in(tmp_path / "a.csv")
    assert table.column("hp") == 2
    with refused("a.csv, row 1, column D: the header 'notes' repeats that of column B"):
        table.column("Notes")


WESTERN = ["Zoë", "Größe", "½", "–", "×", "“a”", "€5", "\xa0", "Œuf", "+AGE-", "d6", "# coding: latin-1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@settings(max_examples=20, derandomize=True, deadline=None)
@given(data=st.data())
def test_text_is_read_in_each_encoding(encoding, data):
    words = st.sampled_from(WESTERN if encoding == "cp1252" else [*WESTERN, "日本", "Меч", "🎲"])
    rows = data.draw(st.lists(words, max_size=4))
    text = "name,hp\r\n" + "".join(f"{word},1\r\n" for word in rows) + data.draw(st.sampled_from(["", "é", "\x1a"]))
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(encoding):
    assert decoded(("rat,4\n" * 100_000 + "Zoë,1\n").encode(encoding)).endswith("Zoë,1\n")
