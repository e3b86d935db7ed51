"""A column of a table in the page: each distinct text once, and a code for each row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.config.words import (
    Words,
    as_heading,
)
from dicesweep.present.charts.points import levels_among, levels_in_order


class PageColumn(NamedTuple):
    name: str
    heading: str
    is_axis: bool  # it tells rows apart, so it can be filtered and pivoted
    is_number: bool
    texts: list[str]  # one for each distinct value, in the values' order, so the page sorts by code and not by text
    codes: Array  # each row's text, or -1 for none
    blank_is_any: bool = False  # a row with no text here suits any filter


def worded_column(
    name: str,
    heading: str,
    keys: Sequence[Array],
    text: Callable[[int], str],
    *,
    is_axis: bool = False,
    is_number: bool = True,
) -> PageColumn:
    """Rows that agree in the `keys` share a text, which is worked out once. A first key of NaN is a blank."""
    known = (~np.isnan(keys[0])).nonzero()[0]
    ranks = [np.unique(key[known], return_inverse=True)[1] for key in keys]
    examples, kinds = distinct_rows(ranks, len(known))
    codes = np.full(len(keys[0]), -1)
    codes[known] = kinds
    return PageColumn(name, heading, is_axis, is_number, list(map(text, known[examples].tolist())), codes)


def axis_column(words: Words, table: pa.Table, name: str) -> PageColumn:
    grid = words.grid
    known = levels_in_order(grid, name)
    levels = levels_among(table[name], known)

    def text(row: int) -> str:
        return words.tick(name, known[levels[row]].as_py(), {})

    return worded_column(
        name,
        as_heading(words.title(name) or "case"),
        [or_blank(levels)],
        text,
        is_axis=True,
        is_number=grid.is_number(name),
    )


def plain_column(table: pa.Table, name: str, heading: str, worded: Callable[[str], str] = str) -> PageColumn:
    """Whole numbers or texts that tell rows apart."""
    known = table[name].unique().drop_null().sort()
    levels, is_number = levels_among(table[name], known), pa.types.is_integer(known.type)
    texts = [f"{value:,}".replace("-", "−") if is_number else worded(value) for value in known.to_pylist()]
    return PageColumn(name, heading, True, is_number, texts, levels)


def or_blank(levels: Array) -> Array:
    return np.where(levels < 0, np.nan, levels)
