"""The house colours, as #rrggbb."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from dicesweep.common.arrays import Array

INK, MUTED, BASELINE, GRID, AXIS, WHITE = "#1f2328", "#57606a", "#6e6e6e", "#e4e6ea", "#b6bcc4", "#ffffff"
ACCENT = "#e69f00"
# These stand on a tile or a bar, or are one, so they are the same on a dark page.
ON_LIGHT, ON_DARK, PALE_TILE, GREY_TILE = "#111418", "#fefefe", "#e3e5e9", "#b5bbc3"
_IN_THE_DARK = {
    INK: "#e6e9ed",
    MUTED: "#a3acb7",
    BASELINE: "#a3acb7",
    GRID: "#2c3239",
    AXIS: "#49515b",
    WHITE: "#15181c",
}
_DIMMEST = 100  # of 255: a colour that is less bright is hard to see on a dark page
# Okabe and Ito's colour-blind-safe set, without its yellow, which is faint on white; then three of Paul Tol's.
_DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255")
VIRIDIS = (
    "#440154", "#482475", "#414487", "#355f8d", "#2a788e", "#21918c", "#22a884", "#44bf70", "#7ad151", "#bddf26",
    "#fde725",
)  # fmt: skip
RED_TO_BLUE = (  # ColorBrewer's RdBu
    "#67001f", "#b2182b", "#d6604d", "#f4a582", "#fddbc7", "#f7f7f7", "#d1e5f0", "#92c5de", "#4393c3", "#2166ac",
    "#053061",
)  # fmt: skip


def channels(colours: Sequence[str]) -> Array:
    """A row of red, green and blue for each."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def along(ramp: Sequence[str], shares: Array) -> list[str]:
    """The colours at these shares of the way through a ramp."""
    stops = np.linspace(0, 1, len(ramp))
    mixed = np.column_stack([np.interp(shares, stops, channel) for channel in channels(ramp).T])
    return ["#" + row.tobytes().hex() for row in mixed.round().astype(np.uint8)]


def for_series(count: int, ordered: bool) -> list[str]:
    """A ramp for values that have an order. Others get distinct hues, and past nine, tints and shades of those."""
    if ordered and count > 2:
        return along(VIRIDIS, np.linspace(0.02, 0.86, count))
    blends = ((WHITE, 0.0), (WHITE, 0.5), (INK, 0.5), (WHITE, 0.75))
    hues = [along([hue, other], np.array([share]))[0] for other, share in blends for hue in _DISTINCT]
    return [hues[index % len(hues)] for index in range(count)]


def ink_on(colour: str) -> str:
    """Whichever of white and ink stands out more."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return ON_DARK if 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.23 else ON_LIGHT


@cache
def in_the_dark(colour: str, lighten: bool) -> str:
    """Gives what stands for a colour on a dark page. Ink and paper change places, and with `lighten`, dim hues rise."""
    if colour in _IN_THE_DARK:
        return _IN_THE_DARK[colour]
    brightness = float(channels([colour])[0] @ np.array([0.3, 0.59, 0.11]))
    if not lighten or colour == ON_LIGHT or brightness >= _DIMMEST:
        return colour
    return along([colour, WHITE], np.array([(_DIMMEST - brightness) / (255 - brightness)]))[0]
