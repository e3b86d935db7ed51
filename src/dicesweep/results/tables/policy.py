"""The policy table: a row for each cell, and each situation in which a choice can be made."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.common.text import lower
from dicesweep.config.study.study import Study
from dicesweep.results.tables import layout
from dicesweep.solve.choices.table import POLICY_COLUMNS, PolicyRows, free_heading

CHOICE, BEST, GAIN = POLICY_COLUMNS
_SHARED_COLUMNS = pa.schema({"cell": pa.int64(), CHOICE: pa.string(), BEST: pa.string(), GAIN: pa.float64()})


def policy_table(study: Study, also_tell: Callable[[int, PolicyRows], None] | None = None) -> pa.Table:
    """It is made whole, as which columns it has is known only once every cell is solved.

    `also_tell` is given each cell's position and rows, which say more than the table keeps.
    """
    parts, rows = [layout.empty(_SHARED_COLUMNS)], 0
    for position, choice in _policies(study):
        parts.append(_rows(position, choice))
        if also_tell:
            also_tell(position, choice)
        if (rows := rows + len(choice.best)) > limits.POLICY_ROWS:
            raise ConfigError(
                f"the policy table passes the limit of {limits.POLICY_ROWS:,} rows. Use fewer cells, or leave "
                "`policy` out."
            )
    texts = {field.name for part in parts for field in part.schema if field.type == pa.string()}
    table = pa.concat_tables((_with_text_in(part, texts) for part in parts), promote_options="default")
    written = {name: place for place, name in enumerate(study.recipe.model.situation_names)}
    names = [name for name in table.column_names if name not in ("cell", *POLICY_COLUMNS)]
    names.sort(key=lambda name: written.get(name, len(written)))
    return layout.with_axes(table.select(["cell", CHOICE, *names, BEST, GAIN]), study.grid)


def _policies(study: Study) -> Iterator[tuple[int, PolicyRows]]:
    model, is_first = study.recipe.model, study.grid.is_first
    for block, offset in zip(study.grid.blocks, study.grid.offsets, strict=False):
        positions = block.kept_positions()
        cells = block.cells(model, positions)
        for position, cell in zip((positions + offset).tolist(), cells, strict=True):
            if is_first is not None and not is_first[position]:
                continue
            with cells.blaming(cell):
                choices = model.policy(cell)
            yield from ((position, _with_headings(study, choice)) for choice in choices)


def _with_headings(study: Study, rows: PolicyRows) -> PolicyRows:
    """Each name becomes its column's heading: spelt as it was typed, and unlike that of any other column."""
    typed = {lower(name): name for name in study.recipe.model.situation_names}

    def heading(name: str) -> str:
        free = free_heading(name, ["cell", *study.grid.columns])
        return typed.get(free, free)

    hands = rows.hands._replace(name=heading(rows.hands.name)) if rows.hands else None
    return rows._replace(situations={heading(name): values for name, values in rows.situations.items()}, hands=hands)


def _rows(position: int, rows: PolicyRows) -> pa.Table:
    count = len(rows.best)
    columns = {
        "cell": pa.array(np.full(count, position)),
        CHOICE: pa.repeat(rows.choice, count),
        BEST: _column(rows.best),
        GAIN: pa.array(rows.gain, mask=np.isnan(rows.gain)),
    }
    return pa.table(columns | {name: _column(values) for name, values in rows.situations.items()})


def _column(values: Array) -> pa.Array:
    return pa.array(values, pa.string() if values.dtype == object else pa.int64())


def _with_text_in(part: pa.Table, names: set[str]) -> pa.Table:
    """A pool may be a hand to one choice, and just its total to another."""
    return part.cast(pa.schema(field.with_type(pa.string()) if field.name in names else field for field in part.schema))
