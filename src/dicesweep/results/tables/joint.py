"""The table `joint`: a row for each cell, and each pair of values that two measures can have together."""

import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.config.study.study import JOINT_COLUMNS, Study
from dicesweep.language.rules.measures import unpacked
from dicesweep.results.tables import layout


def joint_rows(study: Study, rows: pa.Table) -> pa.Table:
    """From rows of a shard's `distribution`, which holds each pair packed into one value."""
    rows = rows.filter(pc.is_in(rows["variable"], pa.array([output.name for output in study.recipe.joints])))
    columns = [rows["cell"], rows["variable"], *unpacked(rows["value"].to_numpy())]
    columns += [rows[name] for name in JOINT_COLUMNS[3:]]
    return layout.with_axes(pa.table(columns, ["cell", *JOINT_COLUMNS]), study.grid)
