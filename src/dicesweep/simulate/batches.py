"""Carries out a rule's statements, in batches of trials that fit in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar, assert_never

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.statements import Let, Statement, Update, expressions_in
from dicesweep.simulate import integers
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.integers import Integers
from dicesweep.simulate.pools.tools import CrowdedError, Player, Tools
from dicesweep.simulate.roller import number_of, value_of
from dicesweep.simulate.trials import Trials, Value

_NUMBERS_AT_ONCE = 2**24  # named, over all the trials of a batch

Result = TypeVar("Result")


def carry_out(statements: Iterable[Statement], trials: Trials) -> None:
    """Set names in `trials`. What the idle trials get means nothing."""
    for statement in statements:
        match statement:
            case Let():
                trials.names[statement.key] = value_of(statement.value.root, trials.reading(statement.value))
            case Update():
                trials.names.update({name: total_of(new, trials) for name, new in statement.changes.items()})
            case _:
                assert_never(statement)


def total_of(expression: tree.Expression, trials: Trials) -> Integers:
    return number_of(expression.root, trials.reading(expression))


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
        carry_out(statements, batch)
        return [total_of(result, batch).array(batch.count) for result in wanted]

    batches = in_batches(play, [*expressions_in(statements), *wanted], numbers, trials, rng, player)
    return [end_to_end([batch[column] for batch in batches]) for column in range(len(wanted))]


def end_to_end(arrays: Sequence[Array]) -> Array:
    """Join them in eight bytes each, which is safe for whatever the caller does next."""
    return np.concatenate([np.zeros(0, np.int64), *arrays], dtype=np.int64)
