"""Splits the text of a .csv or .tsv file into rows, at whichever sign it was saved with."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from statistics import median_high

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.config.source.tables.cells import SheetRow, tidy
from dicesweep.config.source.tables.table import TITLE_ROWS, matches

_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE = 1_000_000  # characters in which to look for the header
_END = "end of the file"
_MARKDOWN = re.compile(r"```.*|(:?-{3,}:?)+")  # the fence around pasted text, or the rule under a table's header


class DelimitedText:
    """One file's text. Its rows are split once for each separator that is asked for."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text.rstrip("\x1a")
        self._tops = {sign: list(islice(_rows(self.text[:_SAMPLE], sign), TITLE_ROWS)) for sign in _SEPARATORS}
        self._split: dict[str, list[SheetRow]] = {}

    def separator(self, expected: Collection[str]) -> str:
        """The sign that shows the most expected columns. Failing that, the one that splits a typical row most."""

        def likeness(sign: str) -> tuple[int, int]:
            top = self._tops[sign]
            widths = [len(row.cells) for row in top]
            return max(matches(row, expected) for row in top), median_high(widths)

        splitting = (sign for sign, top in self._tops.items() if any(len(row.cells) > 1 for row in top))
        return max(splitting, key=likeness, default=",")

    def rows(self, separator: str) -> list[SheetRow]:
        if separator not in self._split:
            # Counting signs refuses a vast file at once, where splitting it would take a while.
            lines = max(self.text.count("\n"), self.text.count("\r"))
            limits.afford_sheet(self.file, lines - 1, self.text.count(separator))
            self._split[separator] = list(_rows(self.text, separator, self.file))
        return self._split[separator]


def _rows(text: str, separator: str, file: str = "") -> Iterator[SheetRow]:
    """The rows that are not empty. Given the `file` to name, a quote that is never closed is refused."""
    # Such a quote swallows the rest of the text, and so the line that is added here.
    lines = io.StringIO(f"{text}\n{_END}", newline=None)
    number = 0
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(f"\n{_END}"):
                break
            tidied = [tidy(cell) for cell in cells]
            if any(tidied) and not _MARKDOWN.fullmatch("".join(tidied)):
                yield SheetRow(number, tidied)
    except csv.Error:  # a cell has outgrown the library's limit
        number += 1
    if file:
        raise ConfigError(f'{file}, row {number}: a quote (") opens here, and is never closed.')
