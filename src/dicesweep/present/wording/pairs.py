"""Says how two measures go together, from the table `joint`."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import estimate, percent, rough_margin
from dicesweep.config.study.study import JOINT, Study
from dicesweep.config.words import name_in_words, titled_number
from dicesweep.language.rules.outputs import Output
from dicesweep.present.charts.points import levels_among
from dicesweep.results.tables import layout

_MOST_ROWS = 2_000_000
_NOTICEABLE = 0.005  # a correlation that does not round to 0
_STANDARD_ERRORS = 4  # by which a simulated one must differ from 0


def about_a_pair(study: Study, joint: Output, tables: Path) -> list[str]:
    path = tables / f"{JOINT}.parquet"
    if pq.read_metadata(path).num_rows > _MOST_ROWS:
        return ["The table has the chance of each pair of values."]
    table = pq.read_table(path, filters=[(JOINT, "=", joint.name)], use_threads=False)
    levels = [levels_among(table[name], layout.levels_of(study.grid, name)) for name in study.grid.varying]
    cells = distinct_rows(levels, len(table))[1]
    chances = table["exact" if study.recipe.solve else "simulated"].to_numpy()
    together = _how_they_go_together(study, _correlations(table, cells, chances))
    return [together] if cells.any() else [_likeliest(study, joint, table, chances), together]


def _correlations(table: pa.Table, cells: Array, chances: Array) -> Array:
    """Per cell: Pearson's correlation of the two measures, or 0 where one of them never varies."""
    gaps = []
    for values in (table["first_value"].to_numpy(), table["second_value"].to_numpy()):
        shifted = values - values[np.unique(cells, return_index=True)[1]][cells]  # so a constant leaves exactly 0
        gaps.append(shifted - np.bincount(cells, chances * shifted)[cells])
    spreads = np.sqrt(np.bincount(cells, chances * gaps[0] ** 2) * np.bincount(cells, chances * gaps[1] ** 2))
    return np.asarray(np.bincount(cells, chances * gaps[0] * gaps[1]) / np.where(spreads > 0, spreads, 1))


def _likeliest(study: Study, joint: Output, table: pa.Table, chances: Array) -> str:
    best, *ties = (chances >= chances.max() * (1 - ROUNDING)).nonzero()[0].tolist()
    values = (table[column][best].as_py() for column in ("first_value", "second_value"))
    first, second = (
        f"{name_in_words(member.name)} = {('no', 'yes')[value]}"
        if member.is_chance
        else titled_number(name_in_words(member.name), f"{value:,}".replace("-", "−"))
        for member, value in zip(joint.members, values, strict=True)
    )
    chance, recipe = float(chances[best]), study.recipe
    share = percent(chance) if recipe.solve else estimate(chance, rough_margin(chance, recipe.trials, True), True)
    opening = f"Of {len(ties) + 1:,} pairs that are likeliest, one is" if ties else "The likeliest pair is"
    return f"{opening} {first} with {second}: {share}."


def _how_they_go_together(study: Study, correlations: Array) -> str:
    noise = 0 if study.recipe.solve else _STANDARD_ERRORS / study.recipe.trials**0.5
    rises, falls = (correlations * sign > max(_NOTICEABLE, noise) for sign in (1, -1))
    if not (rises | falls).any():
        return "The two have no clear tendency to rise and fall together."
    ends = (f"{round(end, 2) + 0:.2f}".replace("-", "−") for end in (correlations.min(), correlations.max()))
    size = f"the correlation is {'' if study.recipe.solve else 'about '}{' to '.join(dict.fromkeys(ends))}"
    if rises.any() and falls.any():
        return f"The two tend to rise together in some cases, and to go opposite ways in others: {size}."
    where = "" if (rises | falls).all() else " in some cases"
    way = "The two tend to rise together" if rises.any() else "As one rises, the other tends to fall"
    return f"{way}{where}: {size}."
