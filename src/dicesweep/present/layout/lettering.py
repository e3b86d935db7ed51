"""The sizes of type, and how much room a text takes.

Text is measured in DejaVu Sans, which ships with matplotlib, so a layout is the same on every machine. It is a wide
font, so the text also fits in the one that a browser picks.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

TITLE, SIZE, TICK, SMALL, LABEL = 13.5, 10.0, 9.0, 8.5, 8.0  # points
_MEASURED_SIZE = 100  # pixels. FreeType gives a width in 65,536ths of one
_FOREIGN_WIDTH = 1.15  # of a character that another font must draw, as a share of the type's size


def inches(text: str, size: float, bold: bool = False) -> float:
    """Gives the width of the text's longest line."""
    return size / 72 * max(sum(_advance(char, bold) for char in line) for line in text.split("\n"))


def widest(texts: Iterable[str], size: float = TICK) -> float:
    return max((inches(text, size) for text in set(texts)), default=0.0)


def height(text: str, size: float) -> float:
    return len(text.splitlines()) * size * 1.25 / 72


def wrap(text: str, width: float, size: float, bold: bool = False, lines: int = 4) -> str:
    """Breaks the text into lines of at most `width` inches. Past `lines` lines it is cut short."""
    rest = " ".join(text.split())
    wrapped: list[str] = []
    while rest and len(wrapped) < lines:
        fits = min(len(rest), 300)
        while fits > 1 and (used := inches(rest[:fits], size, bold)) > width:
            fits = max(1, min(fits - 1, int(fits * width / used) + 1))
        if fits < len(rest) and (space := rest.rfind(" ", 0, fits + 1)) > 0:
            fits = space
        wrapped.append(rest[:fits])
        rest = rest[fits:].lstrip()
    if rest:
        wrapped[-1] = wrapped[-1][:-1] + "…"
    return "\n".join(wrapped)


@cache
def _advance(char: str, bold: bool) -> float:
    """Gives a character's width, as a share of the type's size."""
    font = _font(bold)
    if not font.get_char_index(ord(char)):
        return 0.0 if unicodedata.category(char) in ("Mn", "Cf") else _FOREIGN_WIDTH
    return font.load_char(ord(char), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / _MEASURED_SIZE


@cache
def _font(bold: bool) -> FT2Font:
    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")))
    font.set_size(_MEASURED_SIZE, 72)
    return font
