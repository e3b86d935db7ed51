"""Plays trials in batches that fit in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.statements import Statement, expressions_in
from dicesweep.simulate import integers
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.instructions import Request
from dicesweep.simulate.pools.tools import CrowdedError, Player, Tools
from dicesweep.simulate.roller import routine_for
from dicesweep.simulate.routines import Routine
from dicesweep.simulate.trials import Trials, Value

_NUMBERS_AT_ONCE = 2**24  # named, over all the trials of a batch

Result = TypeVar("Result")


def totals_after(statements: Sequence[Statement], results: Sequence[tree.Expression], batch: Trials) -> Routine:
    """A routine that carries out the statements, and gives each result as a number."""
    return routine_for(Request(statements, results, as_totals=True, given_pools=False, rerolls=batch.tools.rerolls))


def in_batches(
    play: Callable[[Trials], Result],
    expressions: Sequence[tree.Expression],
    numbers: Mapping[str, int | Array],
    trials: int,
    rng: np.random.Generator,
    player: Player | None,
) -> list[Result]:
    """Play the trials in as few batches as fit. `expressions` are all that `play` may work out."""
    cup, rerolls = DiceCup(rng), any(map(_rerolls, expressions))
    results: list[Result] = []
    done, at_once = 0, max(1, _NUMBERS_AT_ONCE // (1 + len(expressions)))
    while done < trials:
        count = min(at_once, trials - done)
        names: dict[str, Value] = {
            name: integers.constant(own) if isinstance(own, int) else integers.measured(own[done : done + count])
            for name, own in numbers.items()
        }
        try:
            results.append(play(Trials(names, count, Tools(cup, rerolls, can_split=count > 1, player=player))))
            done += count
        except CrowdedError:
            # Start over: keeping the batches that did fit would favour rolls of few dice.
            results, done, at_once = [], 0, max(1, count // 4)
    return results


def _rerolls(expression: tree.Expression) -> bool:
    root = expression.root
    by_choice = isinstance(root, terms.Choose) and root.way is Choosing.CHOOSE_REROLL
    return by_choice or terms.Reroll in expression.node_types


def roll_entries(
    entries: Iterable[Statement],
    results: Iterable[tree.Expression],
    numbers: Mapping[str, int | Array],
    trials: int,
    rng: np.random.Generator,
    player: Player | None = None,
) -> list[Array]:
    """Carry out the statements in order, then roll each of `results`. `numbers` may differ from trial to trial."""
    statements, wanted = list(entries), list(results)

    def play(batch: Trials) -> list[Array]:
        return [total.array(batch.count) for total in totals_after(statements, wanted, batch).totals(batch)]

    batches = in_batches(play, [*expressions_in(statements), *wanted], numbers, trials, rng, player)
    return [end_to_end([batch[column] for batch in batches]) for column in range(len(wanted))]


def end_to_end(arrays: Sequence[Array]) -> Array:
    """Join the batches' results. They stay in a narrow type, so widen them before doing sums on them."""
    return arrays[0] if len(arrays) == 1 else np.concatenate([np.zeros(0, np.int8), *arrays])
