"""What must be known of a workbook's tab, and is not told by calamine, the library that reads its values.

Calamine gives 0.35 for a cell that shows 35%, and an empty cell for an error or a formula with no stored value. It also
lays out a tab's whole rectangle at once, so two cells that lie far apart could take all the memory there is.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.config.source.tables.cells import FaultyCell, column_letters

Position = tuple[int, int]  # a cell's row and column, both from 0


class NumberStyle(Enum):
    PERCENTAGE = auto()
    FRACTION = auto()


@dataclass
class Survey:
    name: str  # of the file and the tab, for messages
    styles: dict[Position, NumberStyle] = field(default_factory=dict)
    faults: dict[Position, FaultyCell] = field(default_factory=dict)
    merged: dict[Position, int] = field(default_factory=dict)  # how many rows a merged cell spans
    height: int = 0
    width: int = 0
    characters: int = 0  # a workbook stores a repeated text once, and calamine copies it into every cell

    def include(self, row: int, column: int, characters: int = 0) -> None:
        """Count a cell that has content, and refuse the tab once it is past a limit."""
        if row >= self.height or column >= self.width:
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
            reach = f"{self.name}, which reaches row {self.height:,} and column {column_letters(self.width - 1)},"
            limits.afford_sheet(reach, self.height - 1, self.height * self.width)
        self.characters += characters
        if self.characters > limits.SPREADSHEET_BYTES:
            raise ConfigError(f"{self.name} unpacks to more than the limit of {limits.SPREADSHEET_BYTES // 10**6} MB.")

    def note_error(self, position: Position, shown: str) -> None:
        problem = f"this cell shows the error {quote(shown)}. Mend its formula."
        self.faults[position] = FaultyCell.of(shown, problem)

    def note_unworked(self, position: Position, formula: str) -> None:
        problem = "this cell's formula has no stored value. Recalculate the workbook in a spreadsheet, and save it."
        self.faults[position] = FaultyCell.of(f"={formula}", problem)


def number_style(code: str) -> NumberStyle | None:
    """What an Excel number format such as `0.0%` or `# ?/?` makes of a number."""
    signs = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", code)  # a sign that is quoted or escaped is only decoration
    if "%" in signs:
        return NumberStyle.PERCENTAGE
    return NumberStyle.FRACTION if re.search(r"[?#0]/[?#0-9]", signs) else None
