"""`dicesweep odds 3d6 vs 2d10`: rolls side by side. Each is rolled apart from the others."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from dicesweep.cli.odds import MOST_ROWS, TAIL, TAILS_LEFT_OUT, odds_as_typed, row_of_values, values_per_row
from dicesweep.cli.terminal import print_table
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.common.limits import ROUNDING
from dicesweep.common.writing import amount, percent
from dicesweep.results.odds import Odds
from dicesweep.results.statistics import short_of_certain

# A [label], a die's {faces} and a # comment may say "vs" too.
_SEPARATOR = re.compile(r"\[[^][]*\]|\{[^{}]*\}|#.*|(?<!\S)(vs\.?|versus)(?!\S)", re.IGNORECASE)


def sides_of(text: str) -> list[str]:
    """The rolls on either side of each `vs`."""
    cuts = [0, *(end for found in _SEPARATOR.finditer(text) if found[1] for end in found.span()), len(text)]
    sides = [text[start:stop].strip() for start, stop in zip(cuts[::2], cuts[1::2], strict=True)]
    if len(sides) > 1 and not all(sides):
        raise ConfigError("`vs` needs a roll on each side, as in 3d6 vs 2d10.")
    return sides


def show_comparison(sides: Sequence[str]) -> None:
    rolls = [odds_as_typed(side) for side in sides]
    names = [str(roll.expression) for roll in rolls]
    values = reduce(np.union1d, (roll.table["value"] for roll in rolls))
    chances = np.array([_along(values, roll, roll.table["exact"]) for roll in rolls])
    listed = np.array([_along(values, roll, 1.0) for roll in rolls])
    is_endless = np.array([roll.distribution.endless for roll in rolls])

    can_happen = (_contest(listed) > 0) | is_endless.any()
    *wins, tie = _in_words(_contest(chances), can_happen, can_fail=can_happen.sum() > 1)
    facts = [_facts(roll) for roll in rolls]
    rows = [(name, *(own[name] for own in facts)) for name in facts[0]]
    rows.append((f"chance to be {'higher' if len(rolls) == 2 else 'highest'}", *wins))
    print_table(["", *names], rows, left=[0])
    print(f"Chance of a tie{'' if len(rolls) == 2 else ' for highest'}: {tie}\n")
    _show_values(names, values, chances, listed, is_endless)


def _along(values: Array, roll: Odds, column: Array | float) -> Array:
    """A column of one roll's table, with 0 for the values that only the others have."""
    spread = np.zeros(len(values))
    spread[values.searchsorted(roll.table["value"])] = column
    return spread


def _contest(weights: Array) -> Array:
    """The weight of each roll's being the highest alone, then that of a tie. `weights` has a row for each roll."""
    below = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0)))[:, :-1]
    # For each value, the rolls so far: all are below it; just one of them is on it; or several are.
    none = np.ones(weights.shape[1])
    alone: list[Array] = []
    several = np.zeros(weights.shape[1])
    for on, under in zip(weights, below, strict=True):
        several = several * (on + under) + sum(alone) * on
        alone = [*(earlier * under for earlier in alone), none * on]
        none = none * under
    return np.array([*alone, several]).sum(axis=1)


def _in_words(chances: Array, can_happen: Array, can_fail: Array) -> list[str]:
    """Only what cannot fail reads 100%, and only what cannot happen 0%, however the sums were rounded."""
    settled = np.where(can_fail, short_of_certain(chances, can_fail), can_happen)
    return [percent(chance, can_happen=bool(possible)) for chance, possible in zip(settled, can_happen, strict=True)]


def _facts(roll: Odds) -> dict[str, str]:
    def percentile(share: float) -> int:
        return int(roll.table["value"][(roll.table["at_most"] >= share - ROUNDING).argmax()])

    mean, sd = roll.mean_and_sd()
    return {
        "mean": amount(mean),
        "median": str(percentile(0.5)),
        "standard deviation": amount(sd),
        "middle 90%": f"{percentile(0.05)}..{percentile(0.95)}",
    }


def _show_values(names: Sequence[str], values: Array, chances: Array, listed: Array, is_endless: Array) -> None:
    at_least = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
    first, stop = 0, len(values)
    if is_endless.any() or len(values) > MOST_ROWS:
        first = int((chances.cumsum(axis=1).max(axis=0) < TAIL).sum())
        stop = int((at_least.max(axis=0) >= TAIL).sum())
    per_row = values_per_row(stop - first)
    rows = []
    for start in range(first, stop, per_row):
        end = min(start + per_row, stop)
        lower, within, higher = (part.sum(axis=1) > 0 for part in np.split(listed, [start, end], axis=1))
        exactly = _in_words(chances[:, start:end].sum(axis=1), within, lower | higher | is_endless)
        onwards = _in_words(at_least[:, start], within | higher | is_endless, lower)
        rows.append((row_of_values(values[start], values[end - 1]), *exactly, *onwards))
    headings = [f"{what}\n{name}" for what in ("chance", "at least") for name in names]
    print_table(["value", *headings], rows)
    if (first, stop) != (0, len(values)):
        print(TAILS_LEFT_OUT)
