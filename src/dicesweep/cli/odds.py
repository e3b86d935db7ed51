"""`dicesweep odds`: one roll's exact table."""

import math
import re
import sys

import numpy as np

from dicesweep.cli.terminal import print_table
from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import amount, percent
from dicesweep.language.resolve import shape_of
from dicesweep.results.compute.rows import Columns
from dicesweep.results.odds import Odds, odds_of
from dicesweep.solve.distribution import Distribution

MOST_ROWS = 120
_BAR = 30
TAIL = 1e-6
TAILS_LEFT_OUT = "Tails with a chance under 0.0001% are left out."


def values_per_row(values: int) -> int:
    return math.ceil(values / MOST_ROWS)


def row_of_values(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}..{high}"


def _bar(share: float) -> str:
    eighths = round(share * _BAR * 8)
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        return "#" * round(eighths / 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def odds_as_typed(typed: str) -> Odds:
    """Prints any warnings."""
    if option := re.search(r"(?:^| )(--[a-z][-a-z]+)", typed):
        raise ConfigError(
            f"odds has no option {option[1]}. Its table shows each value's chance, and that of at least and at most it."
        )
    return odds_of(typed, lambda warning: print(f"dicesweep: warning: {warning}", file=sys.stderr, flush=True))


def show_odds(text: str) -> None:
    expression, roll, table = odds = odds_as_typed(text)
    if shape_of(expression).yes_no:
        print(expression)
        _show_answers(roll, table)
    else:
        mean, sd = odds.mean_and_sd()
        print(f"{expression}: mean {amount(mean)}, standard deviation {amount(sd)}")
        _show_values(roll, table)


def _chance(chance: float) -> str:
    return percent(chance, can_happen=True)


def _show_answers(roll: Distribution, table: Columns) -> None:
    chances = dict.fromkeys((1, 0), 0.0) if roll.endless else {}  # the answer not listed may lie in the cut tail
    chances |= dict(zip(table["value"][::-1], table["exact"][::-1], strict=True))
    rows = [("yes" if answer else "no", _chance(chance), _bar(chance)) for answer, chance in chances.items()]
    print_table(["result", "chance", ""], rows, left=[2])


def _show_values(roll: Distribution, table: Columns) -> None:
    at_least, at_most = table["at_least"], table["at_most"]
    first, stop = 0, len(roll)
    if roll.endless or len(roll) > MOST_ROWS:
        first, stop = int((at_most < TAIL).sum()), int((at_least >= TAIL).sum())
    per_row = values_per_row(stop - first)
    starts = np.arange(first, stop, per_row)
    chances = np.add.reduceat(table["exact"][:stop], starts)
    rows = []
    for start, end, chance in zip(starts, np.minimum(starts + per_row, stop) - 1, chances, strict=True):
        values = row_of_values(roll.values[start], roll.values[end])
        rows.append((values, *map(_chance, (chance, at_least[start], at_most[end])), _bar(chance / chances.max())))
    print_table(["value", "chance", "at least", "at most", ""], rows, left=[4])
    if (first, stop) != (0, len(roll)):
        print(TAILS_LEFT_OUT)
