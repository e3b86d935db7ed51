"""Reads the tabs of an .xlsx, .xls or .ods workbook as rows of the text that their cells show."""

import datetime
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import keyword
from dicesweep.common.writing import listed
from dicesweep.config.source.tables.cells import FaultyCell, SheetRow, tidy
from dicesweep.config.source.tables.ods import survey_ods
from dicesweep.config.source.tables.survey import NumberStyle, Survey
from dicesweep.config.source.tables.table import name_of_tab
from dicesweep.config.source.tables.xlsx import XlsxSurveyor

_DIGITS = 15  # that a spreadsheet shows. Any more are rounding, as in 0.30000000000000004.
_LARGEST_DENOMINATOR = 1000


class WorkbookFile:
    """One workbook. A tab is read once, when it is first asked for."""

    def __init__(self, file: str, content: bytes) -> None:
        self.file = file
        self._rows: dict[str, list[SheetRow]] = {}
        with self._refusing_damage():
            self._survey = _surveyor(file, content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._tabs = [tab for tab in self._book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]

    def tab(self, typed: str) -> str:
        """The tab of this name, in any case. With no name, the only one that has content and is not hidden."""
        if typed:
            names = {keyword(tidy(tab.name)): tab.name for tab in self._tabs}
            if keyword(tidy(typed)) not in names:
                raise ConfigError(f"{self.file}: {unknown('tab', typed, names.values())}")
            return names[keyword(tidy(typed))]
        filled = [tab.name for tab in self._tabs if tab.visible == SheetVisibleEnum.Visible and self.rows(tab.name)]
        if not filled:
            raise ConfigError(f"{self.file} is empty. It needs a header, and rows below it.")
        if len(filled) > 1:
            raise ConfigError(
                f"{self.file} has several tabs: {listed([quote(name) for name in filled[:20]])}. Name one under "
                f"`sheets`, as in `my_sheet: {{file: {self.file}, tab: {tidy(filled[0])}}}`."
            )
        return filled[0]

    def rows(self, tab: str) -> list[SheetRow]:
        """The tab's rows that are not empty."""
        if tab not in self._rows:
            with self._refusing_damage():
                self._rows[tab] = self._read(tab)
        return self._rows[tab]

    def _read(self, tab: str) -> list[SheetRow]:
        survey = self._survey(tab)
        sheet = self._book.get_sheet_by_name(tab)
        texts = [[""] * survey.width for _ in range(survey.height)]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False)[: survey.height]):
            for column, value in enumerate(values):
                if value != "":
                    texts[row][column] = _text(value, survey.styles.get((row, column)))
        for (row, column), fault in survey.faults.items():
            texts[row][column] = fault
        rows = [SheetRow(number, cells) for number, cells in enumerate(texts, 1) if any(cells)]
        # A cell that is merged down several rows, such as a class beside its levels, belongs to each of them.
        merged = {first: last[0] - first[0] + 1 for first, last in sheet.merged_cell_ranges or ()} | survey.merged
        for (row, column), span in merged.items():
            for below in texts[row + 1 : row + span] if column < survey.width else ():
                below[column] = texts[row][column]
        return rows

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except ConfigError:
            raise
        except Exception as error:  # the parsers of zip, XML and .xls raise errors of a dozen kinds
            problem = "it is damaged, has a password, or is another kind of file. Open it, and save it again"
            raise ConfigError(f"{self.file} cannot be read as a workbook: {problem}.") from error


def _surveyor(file: str, content: bytes) -> Callable[[str], Survey]:
    """A function that surveys a tab. The content tells the format, as the file's name may be wrong."""
    from dicesweep.config.source.tables.xls import XlsSurveyor  # its library is slow to load

    surveyor: XlsSurveyor | XlsxSurveyor
    if content.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > limits.SPREADSHEET_BYTES:
            raise ConfigError(f"{file} unpacks to more than the limit of {limits.SPREADSHEET_BYTES // 10**6} MB.")
        if "content.xml" in archive.namelist():
            return survey_ods(archive, file).__getitem__
        surveyor = XlsxSurveyor(archive)
    else:
        surveyor = XlsSurveyor(content)

    def survey_of(tab: str) -> Survey:
        survey = Survey(name_of_tab(file, tab))
        surveyor.fill_in(survey, tab)
        return survey

    return survey_of


def _text(value: object, style: NumberStyle | None) -> str:
    """A cell's value as it would be typed."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return number_text(value, style)
    if isinstance(value, datetime.date):
        return str(value)
    problem = (
        "this cell holds a time, which a spreadsheet may make of what was typed. Format it as text, and retype it."
    )
    return FaultyCell.of(str(value), problem)


def number_text(number: float, style: NumberStyle | None = None) -> str:
    """3 for 3.0, 35% for a percentage, and 1/3 where the digits are those of a simple fraction."""
    if style is not NumberStyle.PERCENTAGE and number == int(number):
        return str(int(number))
    digits = f"{number:.{_DIGITS}g}"
    decimal = Decimal(digits)
    if style is NumberStyle.FRACTION or len(decimal.as_tuple().digits) >= _DIGITS - 1:
        fraction = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
        if f"{float(fraction):.{_DIGITS}g}" == digits:
            return str(fraction)
    return f"{decimal.scaleb(2):f}%" if style is NumberStyle.PERCENTAGE else f"{decimal:f}"
