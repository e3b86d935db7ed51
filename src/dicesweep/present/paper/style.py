"""Matplotlib's settings, and the fonts that a chart's text needs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager

_FONT = "DejaVu Sans"  # it ships with matplotlib, so plots look the same on every machine

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "text.hinting": "none",  # it takes a sixth of the drawing, and does not show at this many dots an inch
    "svg.hashsalt": "dicesweep",  # else element ids are random
    "pdf.fonttype": 42,
}


@contextmanager
def house_style(texts: Iterable[str]) -> Iterator[str]:
    """Sets the style for a while, with fonts for these texts. Gives the characters that no installed font can draw."""
    with mpl.rc_context():
        mpl.rcdefaults()  # a user's own matplotlibrc must not change the results
        families, missing = _fonts_for(texts)
        mpl.rcParams.update(_SETTINGS | {"font.family": families})
        yield missing


def _fonts_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """Gives the families that it takes to draw the texts, and the characters that none of them has."""
    missing = {char for text in texts for char in text if char.isprintable() and not char.isascii()}
    if not {ord(char) for char in missing} <= _characters(font_manager.findfont(_FONT)):
        _notice_new_fonts()
    families: list[str] = []
    installed = sorted(
        font_manager.fontManager.ttflist, key=lambda font: (font.name != _FONT, "Sans" not in font.name, font.name)
    )
    for font in installed:
        if families and not missing:
            break
        if font.name in families or "Last Resort" in font.name or (font.style, font.weight) != ("normal", 400):
            continue
        drawn = {char for char in missing if ord(char) in _characters(font.fname)}
        if drawn or not families:
            families.append(font.name)
            missing -= drawn
    return families, "".join(sorted(missing))


def _notice_new_fonts() -> None:
    """matplotlib lists a machine's fonts once, and keeps that list for good."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(Exception):  # as matplotlib does: an odd font can make it raise anything
            font_manager.fontManager.addfont(path)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # a font that was removed, or that holds only bitmaps
        return frozenset()
