"""A spreadsheet's rows and cells as text, and the cells that no study can use."""

import re
from functools import lru_cache
from typing import NamedTuple, Self

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword

_MONTH = r"(?:jan|feb|mar|mär|mrz|apr|may|mai|june?|july?|aug|sept?|oct|okt|nov|dec|dez)\.?"
_DATE = re.compile(
    rf"(?:\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-/]\d{{1,4}}|{_MONTH} \d\d?, \d{{4}}"
    r"|\d\d?([-./])\d\d?\1(?:\d\d|\d{4})|\d{4}([-./])\d\d?\2\d\d?)(?:[ t]\d\d?:\d\d.*)?"
)


class SheetRow(NamedTuple):
    number: int  # as a spreadsheet counts them
    cells: list[str]  # from column A

    def text(self, column: int) -> str:
        """The cell's text, which is empty past the end of a short row."""
        return self.cells[column] if column < len(self.cells) else ""


class FaultyCell(str):
    """The text of a workbook's cell that has no value, with the problem to report if the cell is used."""

    problem: str

    @classmethod
    def of(cls, text: str, problem: str) -> Self:
        cell = cls(text)
        cell.problem = problem
        return cell


def refuse_faulty(text: str) -> None:
    """Refuse a cell that holds a date, an error, or a formula that was never worked out."""
    if isinstance(text, FaultyCell):
        raise ConfigError(text.problem)
    if _DATE.fullmatch(keyword(text)):
        raise ConfigError(
            f"{quote(text)} is a date, which a spreadsheet may make of what was typed, such as 1/4. "
            "Format the column as text, and type it again."
        )


def tidy(text: str) -> str:
    """The text with single plain spaces, and none around it."""
    return " ".join(text.replace("\u200b", "").split())


@lru_cache(maxsize=10_000)  # each study looks at every cell of a sheet's first rows, to find the header
def field_name(heading: str) -> str:
    """The name by which rules know a column: `Hit Points` is hit_points."""
    return re.sub(r"\W+", "_", keyword(heading)).strip("_")


def column_letters(column: int) -> str:
    """A for column 0, then B, ..., Z, AA and so on."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
