"""Surveys the tabs of a workbook in Excel's old binary format, which is too small to pass a limit on rows."""

import io

import xlrd

from dicesweep.config.source.tables.survey import Survey, number_style


class XlsSurveyor:
    def __init__(self, content: bytes) -> None:
        self.book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        codes = {key: entry.format_str or "" for key, entry in self.book.format_map.items()}
        self.styles = [number_style(codes.get(style.format_key, "")) for style in self.book.xf_list]

    def fill_in(self, survey: Survey, tab: str) -> None:
        for row, cells in enumerate(self.book.sheet_by_name(tab).get_rows()):
            for column, cell in enumerate(cells):
                if cell.value != "":
                    survey.include(row, column)
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    survey.note_error((row, column), xlrd.error_text_from_code[cell.value])
                elif cell.ctype == xlrd.XL_CELL_NUMBER and (style := self.styles[cell.xf_index]):
                    survey.styles[row, column] = style
