"""Surveys the tabs of an OpenDocument spreadsheet, which is a zip archive with all of them in one XML file."""

import io
from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dicesweep.common import limits
from dicesweep.config.source.tables.survey import NumberStyle, Survey
from dicesweep.config.source.tables.table import name_of_tab

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"


def survey_ods(archive: ZipFile, file: str) -> dict[str, Survey]:
    """By tab. Calamine reads them all when it opens the file, so the limits hold for all of them together."""
    xml = archive.read("content.xml")
    # Counting tags refuses a vast file at once, where parsing it would take a while.
    limits.afford_sheet(file, xml.count(b"</table:table-row>") - 1, xml.count(b"</table:table-cell>"))
    surveys: dict[str, Survey] = {}
    survey, row = Survey(file), 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            tab = element.attrib[f"{_TABLE}name"]
            survey = surveys[tab] = Survey(name_of_tab(file, tab), characters=survey.characters)
            row = 0
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            _survey_rows(survey, element, rows)
            row = rows.stop
            element.clear()
    limits.afford_sheet(file, 0, sum(survey.height * survey.width for survey in surveys.values()))
    return surveys


def _survey_rows(survey: Survey, cells: Element, rows: range) -> None:
    """Equal rows are stored once, with a count, and so are equal cells in a row."""
    columns = range(0)
    for cell in cells:
        columns = range(columns.stop, columns.stop + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        kind, formula = cell.get(_VALUE_TYPE), cell.get(f"{_TABLE}formula")
        if not (kind or formula):
            continue
        text = "".join(cell.itertext())
        survey.include(rows.stop - 1, columns.stop - 1, len(text) * len(rows) * len(columns))
        if span := cell.get(f"{_TABLE}number-rows-spanned"):
            survey.merged[rows.start, columns.start] = int(span)
        for position in product(rows, columns) if formula or kind == "percentage" else ():
            if cell.get(_CALC_TYPE) == "error":
                survey.note_error(position, text)
            elif kind == "percentage":
                survey.styles[position] = NumberStyle.PERCENTAGE
            elif formula and not kind and cell.find(_PARAGRAPH) is None:  # a paragraph holds a result of ""
                survey.note_unworked(position, formula.partition("=")[2])
