"""Writes the same cells as .xlsx, .xls and .ods, each with a writer that shares no code with the readers."""

import datetime
from typing import NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import xlwt


class Formatted(NamedTuple):
    number: float
    code: str


DIVISION_BY_ZERO = "#DIV/0!"


def write_workbook(path, tabs, merged=()):
    """`tabs` has each tab's rows. `merged` has (row, column, how many rows), from 0, in the first tab."""
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[path.suffix](path, tabs, merged)
    return path


def _cells(rows):
    return ((r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row) if value is not None)


def _xlsx(path, tabs, merged):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        sheet = book.create_sheet(name)
        for row, column, value in _cells(rows):
            cell = sheet.cell(row + 1, column + 1)
            if isinstance(value, Formatted):
                cell.value, cell.number_format = value
            else:
                cell.value = value
    for row, column, span in merged:
        book.worksheets[0].merge_cells(None, row + 1, column + 1, row + span, column + 1)
    book.save(path)


def _xls(path, tabs, merged):
    book = xlwt.Workbook()
    for name, rows in tabs.items():
        sheet = book.add_sheet(name)
        for row, column, value in _cells(rows):
            if isinstance(value, datetime.date):
                value = Formatted(value, "d-mmm")
            if isinstance(value, Formatted):
                sheet.write(row, column, value.number, xlwt.easyxf(num_format_str=value.code))
            elif value == DIVISION_BY_ZERO:
                sheet.row(row).set_cell_error(column, value)
            else:
                sheet.write(row, column, value)
    for row, column, span in merged:
        book.get_sheet(0).merge(row, row + span - 1, column, column)
    book.save(path)


def _ods(path, tabs, merged):
    spans = {(row, column): f' table:number-rows-spanned="{span}"' for row, column, span in merged}
    # LibreOffice ends each tab like this.
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    xml = ""
    for name, rows in tabs.items():
        xml += f'<table:table table:name="{name}">'
        for r, row in enumerate(rows):
            cells = "".join(ods_cell(value, spans.get((r, c), "")) for c, value in enumerate(row or [None]))
            xml += f"<table:table-row>{cells}</table:table-row>"
        xml += f"{rest}</table:table>"
    write_ods(path, xml)


def ods_cell(value, more=""):
    if value is None:
        return "<table:table-cell/>"
    if isinstance(value, str) and value.startswith("="):
        return f'<table:table-cell table:formula="of:{value}"/>'
    number, code = value if isinstance(value, Formatted) else (value, "")
    if value == DIVISION_BY_ZERO:
        typed = '"string" office:string-value="" table:formula="of:=1/0" calcext:value-type="error"'
    elif isinstance(value, str):
        typed = '"string"'
    elif isinstance(value, bool):
        typed = f'"boolean" office:boolean-value="{str(value).lower()}"'
    elif isinstance(value, datetime.date):
        typed = f'"date" office:date-value="{value}"'
    else:
        typed = f'"{"percentage" if code.endswith("%") else "float"}" office:value="{number}"'
    text = f"<text:p>{escape(str(number))}</text:p>"
    return f"<table:table-cell office:value-type={typed}{more}>{text}</table:table-cell>"


def write_ods(path, tables):
    spaces = [f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")]
    spaces.append('xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"')
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {' '.join(spaces)}>{body}</office:document-content>")
