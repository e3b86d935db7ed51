"""Says which values of a number come up most and least often in the long run, from the table `distribution`."""

from pathlib import Path

import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import listed, percent
from dicesweep.config.study.study import Study
from dicesweep.language.rules.outputs import Output

_MOST_NAMED = 4


def about_the_long_run(study: Study, number: Output, tables: Path) -> list[str]:
    """There are no sentences for a study of several cases, or where only a simulation's noise could rank the values."""
    if study.grid.size > 1 or not study.recipe.solve:
        return []
    table = pq.read_table(tables / "distribution.parquet", filters=[("variable", "=", number.name)], use_threads=False)
    values, shares = table["value"].to_numpy(), table["exact"].to_numpy()
    if len(values) < 2:
        return []
    most, least = shares.max(), shares.min()
    if least >= most * (1 - ROUNDING):
        return [f"Each of its {len(values):,} values comes up in {percent(most)} of the rounds."]
    ends = {"most": most}
    if least >= ROUNDING:  # an endless tail has no rarest
        has_gaps = values.max() - values.min() >= len(values)
        ends["least, of the values that can" if has_gaps else "least"] = least
    return [_how_often(word, values[abs(shares - share) <= ROUNDING * share], share) for word, share in ends.items()]


def _how_often(word: str, values: Array, share: float) -> str:
    named = listed([f"{value:,}".replace("-", "−") for value in values[:_MOST_NAMED].tolist()])
    if len(values) == 1:
        return f"{named} comes up {word}: in {percent(share)} of the rounds."
    subject = named if len(values) <= _MOST_NAMED else f"{len(values):,} values"
    return f"{subject} come up {word}: each in {percent(share)} of the rounds."
