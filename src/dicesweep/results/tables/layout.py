"""The layout of the result tables."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from dicesweep.common.arrays import Array
from dicesweep.config.grid.grid import Grid
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, FIND_COLUMN, FOUND, VERDICT_COLUMN
from dicesweep.config.study.study import JOINT, JOINT_COLUMNS, Recipe, Study
from dicesweep.results.check import Evidence, disagreement
from dicesweep.version import __version__

FORMAT_VERSION = 1
METADATA_KEY = b"dicesweep"
_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
# Arrow's own allocator claims memory 2 MiB at a time, which can take as long as solving a small study.
MEMORY = pa.system_memory_pool()

# Until the axes are attached, the first column numbers the cells. So a shard holds no label, and survives a relabel.
SUMMARY = pa.schema(
    {"cell": _WHOLE, "metric": _TEXT, "exact": _REAL, "exact_sd": _REAL, "fraction": _TEXT, "simulated": _REAL,
     "sd": _REAL, "ci_low": _REAL, "ci_high": _REAL, "trials": _WHOLE, "baseline": _REAL, "delta": _REAL}
)  # fmt: skip
DISTRIBUTION = pa.schema(
    {"cell": _WHOLE, "variable": _TEXT, "value": _WHOLE, "exact": _REAL, "fraction": _TEXT, "at_least": _REAL,
     "at_most": _REAL, "observed": _WHOLE, "simulated": _REAL}
)  # fmt: skip
SCHEMAS = {"summary": SUMMARY, "distribution": DISTRIBUTION}


def under_baseline(name: str) -> str:
    """What a shard calls an output's rows under the baseline. No output can have such a name."""
    return f"baseline({name})"


def without_baseline(table: pa.Table, recipe: Recipe) -> pa.Table:
    """A shard's table, less the rows that it keeps for formulas alone, or for the table `joint`."""
    if not (recipe.keeps_baseline or recipe.joints):
        return table
    import pyarrow.compute as pc  # slow to load

    return table.filter(
        pc.is_in(table.column(1), pa.array([output.name for output in recipe.outputs if not output.members], _TEXT))
    )


def empty(schema: pa.Schema) -> pa.Table:
    return pa.table([pa.nulls(0, field.type, MEMORY) for field in schema], schema=schema)


def by_cell(table: pa.Table) -> pa.Table:
    """In the cells' order. Each cell's rows keep their own."""
    cells = table["cell"].to_numpy()
    return table if (cells[1:] >= cells[:-1]).all() else table.take(np.argsort(cells, kind="stable"))


def interleave(parts: Mapping[str, Mapping[str, Array]], schema: pa.Schema, numbers: Array) -> pa.Table:
    """Makes one table of the outputs' columns, by cell and then by output. Their `cell` is an index into `numbers`."""
    if not parts:
        return empty(schema)
    cells = np.concatenate([columns["cell"] for columns in parts.values()])
    order = cells.argsort(kind="stable") if len(parts) > 1 else slice(None)
    output = np.arange(len(parts)).repeat([len(columns["cell"]) for columns in parts.values()])[order]
    names = pa.array(list(parts), _TEXT, memory_pool=MEMORY)
    arrays = [pa.array(numbers[cells[order]]), _looked_up(names, output)]
    for field in list(schema)[2:]:
        if field.name in next(iter(parts.values())):
            column = np.concatenate([columns[field.name] for columns in parts.values()])[order]
            missing = np.isnan(column) if field.type == _REAL else None
            arrays.append(pa.array(column, field.type, mask=missing, memory_pool=MEMORY))
        else:
            arrays.append(pa.nulls(len(cells), field.type, MEMORY))
    return pa.Table.from_arrays(arrays, schema=schema)


def _looked_up(levels: pa.Array, codes: Array) -> pa.Array:
    import pyarrow.compute as pc  # slow to load

    return pc.take(levels, codes, memory_pool=MEMORY)


def levels_of(grid: Grid, name: str) -> pa.Array:
    """A column's levels, as the tables hold them."""
    shown = grid.columns[name].shown
    if isinstance(shown, range):
        return pa.array(np.arange(shown.start, shown.stop, shown.step))
    return pa.array(shown, _type_of(grid, name), memory_pool=MEMORY)


def _type_of(grid: Grid, name: str) -> pa.DataType:
    return _WHOLE if grid.is_whole(name) else pa.float64() if grid.is_number(name) else _TEXT


def schema_with_axes(table: str, grid: Grid) -> pa.Schema:
    if table == FOUND:
        return schema_with_axes("summary", grid).insert(0, pa.field(FIND_COLUMN, _TEXT))
    axes = [pa.field(name, _type_of(grid, name)) for name in grid.columns]
    if table == JOINT:
        types = [_TEXT, _WHOLE, _WHOLE, *(DISTRIBUTION.field(name).type for name in JOINT_COLUMNS[3:])]
        return pa.schema([*axes, *zip(JOINT_COLUMNS, types, strict=True)])
    if table == EXPECTED:
        return pa.schema([(EXPECT_COLUMN, _TEXT), *axes, (VERDICT_COLUMN, _TEXT), ("value", _REAL)])
    return pa.schema([*axes, *list(SCHEMAS[table])[1:]])


def with_axes(table: pa.Table, grid: Grid) -> pa.Table:
    """Put the axes' columns in place of the cells' ascending positions, and drop a union's repeated cells."""
    if grid.is_first is not None:
        table = table.filter(grid.is_first[table["cell"].to_numpy()])
    positions = table["cell"].to_numpy()
    axes = [_looked_up(levels_of(grid, name), grid.codes(name, positions)) for name in grid.columns]
    return pa.Table.from_arrays([*axes, *table.columns[1:]], [*grid.columns, *table.column_names[1:]])


def metadata(study: Study, evidence: Evidence, **more: object) -> dict[bytes, str]:
    about = {
        "format_version": FORMAT_VERSION,
        "dicesweep_version": __version__,
        "seed": study.recipe.seed,
        "study": study.as_config(),
        "check": {"tests": evidence.tests, "disagreement": disagreement(evidence, study)},
        "warnings": evidence.warnings,
        **more,
    }
    return as_metadata(about)


def as_metadata(about: Mapping[str, object]) -> dict[bytes, str]:
    return {METADATA_KEY: json.dumps(about, ensure_ascii=False)}


def read_metadata(schema: pa.Schema) -> dict[str, Any]:
    about: dict[str, Any] = json.loads(schema.metadata[METADATA_KEY])
    return about
