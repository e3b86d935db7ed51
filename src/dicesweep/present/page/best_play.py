"""The columns of a policy table in the page, by which a reader looks up the best play."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.writing import amount, points
from dicesweep.config.study.study import Study
from dicesweep.config.words import (
    Words,
    as_heading,
    name_in_words,
)
from dicesweep.models.custom.base import OwnRules
from dicesweep.present.page.columns import PageColumn, axis_column, plain_column, worded_column
from dicesweep.results.answers.rerolls import RerollRows, best_in_words
from dicesweep.results.tables.layout import read_metadata
from dicesweep.results.tables.policy import BEST, CHOICE, GAIN


def _rerolls(path: Path) -> list[RerollRows]:
    return [RerollRows(*fields) for fields in read_metadata(pq.read_schema(path)).get("rerolls", ())]


def policy_columns(study: Study, table: pa.Table, path: Path) -> Iterator[PageColumn]:
    """`table` has some or all of the rows of the file at `path`."""
    words, rerolls = Words(study), _rerolls(path)
    yield from (axis_column(words, table, name) for name in words.telling_axes)
    for name in table.column_names:
        if name not in (*study.grid.columns, BEST, GAIN):
            column = plain_column(table, name, as_heading(name_in_words(name)))
            yield column._replace(blank_is_any=name != CHOICE)
    yield plain_column(pa.table({BEST: best_in_words(table, rerolls)}), BEST, "Best")._replace(is_axis=False)
    model = study.recipe.model
    is_chance = isinstance(model, OwnRules) and model.chooser is not None and model.chooser.goal.output.is_chance
    yield _gains(table[GAIN].to_numpy(), (lambda gain: f"{points(gain)} points") if is_chance else amount)


def _gains(gains: Array, worded: Callable[[float], str]) -> PageColumn:
    """Gains that read alike share a code, which keeps a long policy small."""
    column = worded_column(
        GAIN, "Gain over the next best", [gains], lambda row: worded(gains[row]) if gains[row] else "a tie"
    )
    codes = {text: code for code, text in enumerate(dict.fromkeys(column.texts))}
    return column._replace(texts=list(codes), codes=np.array([*map(codes.get, column.texts), -1])[column.codes])
