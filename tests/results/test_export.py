"""Tables as other programs read them."""

import base64
import csv
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from dicesweep.results.tables import export, workbook
from support import ROOT, from_yaml, run_in_process, snapshot, write_config

LABELS = ["Zoë", "1-2", "=A1", "007", 'a "b", c', "<r>x</r>", "https://example.com"]
STUDY = {
    "model": "single_roll",
    "grid": {"label": LABELS, "least": [6, 7]},
    "measure": {"hit": "d6 >= least", "roll": "d2"},
    "baseline": {"least": 6},
    "fractions": True,
    "plots": {},
}


def run(tmp_path, formats, output="out"):
    config = write_config(tmp_path, json.dumps({"trials": 10, "formats": formats, "studies": {"s": STUDY}}))
    return run_in_process(config, tmp_path / output)


def test_a_csv_writes_every_float_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_ROWS_AT_ONCE", 3)
    table = pa.table(
        {
            'a "name"': ["x", None, "", 'a,"b"\nc', "é", "1", "y", "z"],
            "whole": [0, 1, -1, None, 2**53, 5, 6, 7],
            "real": [0.0, -0.0, 1.0, -12.0, None, 0.1, 1e-300, 1e22],
        }
    )
    pq.write_table(table, tmp_path / "t.parquet")
    export.write_csv(tmp_path / "t.parquet", [], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        assert [row[2] for row in csv.reader(file)][1:] == ["0.0", "-0.0", "1.0", "-12.0", "", "0.1", "1e-300", "1e+22"]
    pq.write_table(table.drop_columns("real"), tmp_path / "t.parquet")
    export.write_csv(tmp_path / "t.parquet", [], tmp_path / "t.csv")
    pyarrow.csv.write_csv(table.drop_columns("real"), tmp_path / "arrow.csv")
    assert (tmp_path / "t.csv").read_bytes() == (tmp_path / "arrow.csv").read_bytes()


def test_a_delta_that_starts_with_zeros_reads_as_floats(tmp_path):
    run(tmp_path, ["png"])
    start = pd.read_csv(tmp_path / "out/tables/s/summary.csv", nrows=2)["delta"]
    assert (list(start), start.dtype) == ([0, 0], float)


def to_16_digits(value):
    return float(f"{value:.16g}") if isinstance(value, float) else value


def test_a_workbook_holds_the_tables_in_typed_cells(tmp_path):
    run(tmp_path, ["xlsx"])
    book = openpyxl.load_workbook(tmp_path / "out/tables/s/s.xlsx")
    assert book.sheetnames == ["summary", "distribution"]
    for sheet in book:
        table = pq.read_table(tmp_path / f"out/tables/s/{sheet.title}.parquet")
        heading, *rows = sheet.values
        assert list(heading) == table.column_names
        assert rows == [tuple(map(to_16_digits, row.values())) for row in table.to_pylist()]
        assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}  # no formula, and no date
    assert book["summary"]["F2"].value == "1/6"


def test_asking_for_workbooks_recomputes_nothing_and_gives_the_same_bytes(tmp_path):
    run(tmp_path, ["png"])
    assert [task.rule for task in run(tmp_path, ["png", "xlsx"]).outdated] == ["workbook", "report", "finish"]
    workbook_bytes = base64.b64encode((tmp_path / "out/tables/s/s.xlsx").read_bytes()).decode()
    assert f'base64,{workbook_bytes}"' in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    run(tmp_path, ["png", "xlsx"], "again")
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "out")
    run(tmp_path, ["png"])
    assert not list((tmp_path / "out").rglob("*.xlsx"))
    assert "s.xlsx" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_table_too_long_for_a_sheet_is_left_out_with_a_word(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 27)
    run(tmp_path, ["xlsx"])
    assert "warning: study 's': The workbook leaves out the summary table: its 28 rows" in capsys.readouterr().err
    ((text,),) = openpyxl.load_workbook(tmp_path / "out/tables/s/s.xlsx")["summary"].values
    assert text.endswith("They are in summary.parquet.")


def test_the_starter_asks_for_workbooks():
    assert "xlsx" in from_yaml((ROOT / "src/dicesweep/cli/starter.yaml").read_text(encoding="utf-8"))["formats"]
