"""Surveys the tabs of an Excel workbook, which is a zip archive of XML files (Office Open XML)."""

import io
import posixpath
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from dicesweep.common import limits
from dicesweep.config.source.tables.survey import NumberStyle, Position, Survey, number_style

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "12": "# ?/?", "13": "# ??/??"}


class XlsxSurveyor:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        links = list(self._xml("xl/_rels/workbook.xml.rels"))
        paths = {link.attrib["Id"]: posixpath.join("/xl", link.attrib["Target"]).lstrip("/") for link in links}
        parts = {posixpath.basename(link.attrib["Type"]): paths[link.attrib["Id"]] for link in links}
        workbook = self._xml("xl/workbook.xml")
        self.paths = {
            tab.attrib["name"]: next(paths[link] for key, link in tab.items() if key.endswith("}id"))
            for tab in workbook.iterfind("{*}sheets/*")
        }
        self.asks_to_be_recalculated = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self.styles = _styles(self._xml(parts["styles"])) if "styles" in parts else {}
        texts = _elements(archive.read(parts["sharedStrings"]), "si") if "sharedStrings" in parts else ()
        self.text_lengths = [sum(map(len, text.itertext())) for text in texts]

    def _xml(self, path: str) -> Element:
        return ElementTree.fromstring(self.archive.read(path))

    def fill_in(self, survey: Survey, tab: str) -> None:
        xml = self.archive.read(self.paths[tab])
        # Counting tags refuses a vast tab at once, where parsing it would take a while.
        limits.afford_sheet(survey.name, xml.count(b"</row>") - 1, xml.count(b"</c>"))
        formulas: dict[Position, tuple[str, str]] = {}  # each with its stored value
        for position, cell in _cells(xml):
            parts = {_local(part.tag): part.text or "" for part in cell}
            kind, value = cell.get("t"), parts.get("v", "")
            survey.include(*position, self.text_lengths[int(value)] if kind == "s" and value else 0)
            if kind == "e":
                survey.note_error(position, value)
            elif style := self.styles.get(cell.get("s", "0")):
                survey.styles[position] = style
            if "f" in parts and not (kind in ("str", "inlineStr") and len(parts) > 1):  # text may well be empty
                formulas[position] = parts["f"], value
        # A program that writes formulas without working them out leaves each empty, or else stores 0 for them all.
        are_placeholders = self.asks_to_be_recalculated and all(value == "0" for _, value in formulas.values())
        for position, (formula, value) in formulas.items():
            if are_placeholders or not value:
                survey.note_unworked(position, formula)


def _styles(stylesheet: Element) -> dict[str, NumberStyle | None]:
    """The number style for each value of a cell's attribute `s`."""
    own = {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in stylesheet.iterfind("{*}numFmts/*")}
    codes = _BUILT_IN_FORMATS | own
    return {
        str(index): number_style(codes.get(style.get("numFmtId", ""), ""))
        for index, style in enumerate(stylesheet.iterfind("{*}cellXfs/*"))
    }


def _cells(xml: bytes) -> Iterator[tuple[Position, Element]]:
    """Each cell that has content. A row or a cell that does not say where it is follows the one before."""
    row = -1
    for cells in _elements(xml, "row"):
        row, column = int(cells.get("r", row + 2)) - 1, -1
        for cell in cells:
            if reference := cell.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]) - 1, _column_of(letters)
            else:
                column += 1
            if len(cell):
                yield (row, column), cell


def _elements(xml: bytes, tag: str) -> Iterator[Element]:
    """Each element with this tag. It is emptied afterwards, so that a large file is never in memory as a tree."""
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if _local(element.tag) == tag:
            yield element
            element.clear()


@cache
def _local(tag: str) -> str:
    """A tag without its namespace, which differs between editions of the format."""
    return tag.rpartition("}")[2]


@cache
def _column_of(letters: str) -> int:
    """0 for A, and 26 for AA."""
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters.upper()))) - 1
