"""The sizes of type, and how much room a text takes."""

from functools import cache

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

TITLE, SIZE, TICK, SMALL, LABEL = 13.5, 10.0, 9.0, 8.5, 8.0  # points


def inches(text: str, size: float, weight: str = "normal") -> float:
    """How wide the text's longest line is. Adding up its letters is far quicker than laying it out."""
    families = tuple(mpl.rcParams["font.family"])
    return size / 72 * max(sum(_advance(char, weight, families) for char in line) for line in text.split("\n"))


@cache
def _advance(char: str, weight: str, families: tuple[str, ...]) -> float:
    """As a share of the type's size. It is measured between bars, as a space alone has no width."""
    return (_width(f"|{char}|", weight, families) - _width("||", weight, families)) / 100


@cache
def _width(text: str, weight: str, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=100, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, False)[0]


def height(text: str, size: float) -> float:
    return len(text.splitlines()) * size * 1.25 / 72


def wrap(text: str, width: float, size: float, weight: str = "normal", lines: int = 4) -> str:
    """The text broken into lines of at most `width` inches. Past `lines` lines it is cut short."""
    rest = " ".join(text.split())
    wrapped: list[str] = []
    while rest and len(wrapped) < lines:
        fits = min(len(rest), 300)
        while fits > 1 and (used := inches(rest[:fits], size, weight)) > width:
            fits = max(1, min(fits - 1, int(fits * width / used) + 1))
        if fits < len(rest) and (space := rest.rfind(" ", 0, fits + 1)) > 0:
            fits = space
        wrapped.append(rest[:fits])
        rest = rest[fits:].lstrip()
    if rest:
        wrapped[-1] = wrapped[-1][:-1] + "…"
    return "\n".join(wrapped)
