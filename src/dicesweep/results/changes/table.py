"""The table `changes`, which has a row for each metric that moved in each cell."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array
from dicesweep.config.study.study import Study
from dicesweep.language.rules.measures import unpacked
from dicesweep.language.rules.outputs import Output
from dicesweep.results.changes.compare import Changes, StudyChanges

TEXT_COLUMNS = ("study", "cell", "metric")
SCHEMA = pa.schema(
    dict.fromkeys(TEXT_COLUMNS, pa.string()) | dict.fromkeys(("before", "after", "change"), pa.float64())
)
_CELLS_AT_ONCE = 100_000


class _MovedCells(NamedTuple):
    """Some rows of the table. Each array has an item for each."""

    pairs: Array
    metrics: pa.Array
    before: Array
    after: Array


def changes_table(changes: Changes) -> pa.Table:
    """Gives the whole table, in memory."""
    return pa.concat_tables([SCHEMA.empty_table(), *changes_rows(changes)])


def changes_rows(changes: Changes) -> Iterator[pa.Table]:
    """Gives the table in parts: by study, then in the order of the cells, then in that of the metrics."""
    for one in changes.studies:
        if one.match is None or not one.has_moves:
            continue
        for start in range(0, len(one.match), _CELLS_AT_ONCE):
            pairs, metrics, before, after = zip(*_moves(one, start, start + _CELLS_AT_ONCE), strict=True)
            pair, old, new = map(np.concatenate, (pairs, before, after))
            if not len(pair):
                continue
            cells = one.match.after.cells, one.match.new_rows[pair]
            texts = [pa.repeat(one.study.name, len(pair)), _cell_texts(one.study, *cells), pa.concat_arrays(metrics)]
            numbers = [pa.array(column, mask=np.isnan(column)) for column in (old, new, new - old)]
            yield pa.Table.from_arrays([*texts, *numbers], schema=SCHEMA).take(pair.argsort(kind="stable"))


def _moves(changes: StudyChanges, start: int, stop: int) -> Iterator[_MovedCells]:
    """A distribution's row is the chance that moved most, under a name such as `damage <= 4` or `both = (2, 1)`."""
    for metric in changes.metrics:
        pairs = metric.moved[start:stop].nonzero()[0] + start
        name = pa.repeat(metric.output.name, len(pairs))
        yield _MovedCells(pairs, name, metric.before.value[pairs], metric.after.value[pairs])
    for shape in changes.distributions:
        rows = slice(*shape.pairs.searchsorted([start, stop]))
        names = _chance_names(shape.output, shape.values[rows])
        yield _MovedCells(shape.pairs[rows], names, shape.before.value[rows], shape.after.value[rows])


def _chance_names(output: Output, values: Array) -> pa.Array:
    if not output.members:
        return pc.binary_join_element_wise(output.name, pa.array(values).cast(pa.string()), " <= ")
    first, second = (pa.array(own).cast(pa.string()) for own in unpacked(values))
    return pc.binary_join_element_wise(f"{output.name} = (", first, ", ", second, ")", "")


def _cell_texts(study: Study, cells: pa.Table, rows: Array) -> pa.Array:
    """Writes some rows of the cells as `level=5, class=Rogue`. An axis that a cell does not have is left out."""
    parts = [pa.repeat("", len(rows))]
    for axis in cells.column_names:
        column = cells[axis].take(rows).combine_chunks()
        levels = column.unique().drop_null()
        texts = pa.array([f", {axis}={study.grid.as_typed(axis, level)}" for level in levels.to_pylist()], pa.string())
        parts.append(texts.take(pc.index_in(column, levels)).fill_null(""))
    return pc.utf8_slice_codeunits(pc.binary_join_element_wise(*parts, ""), start=len(", "))
