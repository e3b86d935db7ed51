"""How death saves end, worked backwards from the endings, for many games at once.

Games that differ only in how far there is to go are one *family*, and are all read from one table.
"""

from collections.abc import Sequence

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.models.builtin.death_saves.games import FAILURE, ONE, SUCCESS, TWENTY, Games, batches, without_idle_rolls
from dicesweep.solve.stack import Stack, if_it_has_fractions

# Whether each output holds when the character is dead, stable, awake.
ENDINGS = {"survive": (0, 1, 1), "dead": (1, 0, 0), "stable": (0, 1, 0), "awake": (0, 0, 1)}
_STATES_AT_ONCE = 500_000


def _table(families: Games, events: Array) -> Array:
    """Saves left × failures left × event × family: each event's weight from there.

    With no saves left, row 0 is stable and an extra last row is awake. For fractions, a weight stands over the
    roll's denominator to the power of all that is left to go.
    """
    most_saves, most_fails = int(families.saves.max()), int(families.fails.max())
    twenty, one = max(1, int(families.twenty[0])), max(1, int(families.one[0]))  # an idle roll has no weight left
    powers = np.ones((most_saves + most_fails + 1, 1, 1))
    if families.fractions:
        bits = int(families.denominators.max()).bit_length() * len(powers)
        limits.afford_seconds(most_saves * most_fails * len(events) * 5e-9 * bits)
        powers = (families.denominators ** np.arange(len(powers)).astype(object)[:, None])[:, None]
    table = np.zeros((most_saves + 2, most_fails + 1, len(events), len(families.saves)), families.plain.dtype)
    dead, stable, awake = events.T[..., None].astype(table.dtype)
    table[:-1, 0] = dead * powers[: most_saves + 1]
    table[0], table[-1] = stable * powers[: most_fails + 1], awake * powers[: most_fails + 1]
    for left in range(2, most_saves + most_fails + 1):
        saves = np.arange(max(1, left - most_fails), min(left, most_saves + 1))
        fails = left - saves
        weights = np.where(
            families.applies(saves, fails)[:, None], families.ruled[:, None, None], families.plain[:, None, None]
        )
        if families.fractions:
            weights[ONE] *= powers[np.minimum(one, fails) - 1]
            weights[TWENTY] *= powers[np.minimum(twenty, saves) - 1]
        table[saves, fails] = (
            weights[ONE] * table[saves, np.maximum(fails - one, 0)]
            + weights[FAILURE] * table[saves, fails - 1]
            + weights[SUCCESS] * table[saves - 1, fails]
            + weights[TWENTY] * table[np.where(saves > twenty, saves - twenty, -1), fails]
        )
    return table


def solve_endings(games: Games, wanted: Sequence[str]) -> dict[str, Stack]:
    games = without_idle_rolls(games)
    events = np.array([ENDINGS[name] for name in wanted])
    if not games.fractions:  # floats need each chance of "no" in its own right, as 1 - p would lose the rare ones
        events, places = np.unique(np.vstack([events, 1 - events]), axis=0, return_inverse=True)
    kinds = [games.twenty, games.one, games.roll, games.ruled_from_saves, games.ruled_from_fails]
    examples, family = distinct_rows(kinds, len(games.saves))
    families = games.take(examples)
    np.maximum.at(families.saves, family, games.saves)
    np.maximum.at(families.fails, family, games.fails)
    weights, solved = np.zeros((len(family), len(events)), games.plain.dtype), np.zeros(len(family), bool)
    for some in batches(families, [families.twenty, families.one], _STATES_AT_ONCE):
        own = ((family >= some[0]) & (family <= some[-1])).nonzero()[0]
        with if_it_has_fractions(games.fractions):
            weights[own] = _table(families.take(some), events)[
                games.saves[own], games.fails[own], :, family[own] - some[0]
            ]
            solved[own] = True
    if not games.fractions:
        yes, no = np.split(weights.T[places], 2)
        return {name: Stack.of_chances(yes[index], no[index]) for index, name in enumerate(wanted)}
    totals = (games.denominators * solved) ** (games.saves + games.fails).astype(object)
    return {name: Stack.of_chances(yes, totals - yes, totals) for name, yes in zip(wanted, weights.T, strict=True)}
