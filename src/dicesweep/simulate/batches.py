"""Plays trials in batches that fit in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.common.identity_keys import ByIdentity
from dicesweep.language import terms, tree
from dicesweep.language.functions import Choosing
from dicesweep.language.statements import Let, Statement, expressions_in
from dicesweep.simulate import integers
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.logs import Logs
from dicesweep.simulate.pools.tools import CrowdedError, Player, Tools
from dicesweep.simulate.roller import routine_for
from dicesweep.simulate.routines.instructions import Request
from dicesweep.simulate.routines.routine import Routine
from dicesweep.simulate.trials import Trials, Value

_NUMBERS_AT_ONCE = 2**24  # named, over all the trials of a batch

Result = TypeVar("Result")


def totals_after(statements: Sequence[Statement], results: Sequence[tree.Expression], batch: Trials) -> Routine:
    """A routine that carries out the statements, and gives each result as a number."""
    return routine_for(
        Request(
            statements,
            results,
            as_totals=True,
            given_pools=False,
            rerolls=batch.tools.rerolls,
            is_watched=bool(batch.logs),
        )
    )


def in_batches(
    play: Callable[[Trials], Result],
    statements: Sequence[Statement],
    read_after: Sequence[tree.Expression],
    numbers: Mapping[str, int | Array],
    trials: int,
    rng: np.random.Generator,
    player: Player | None,
    logs: Logs | None = None,
) -> list[Result]:
    """Play the trials in as few batches as fit. `play` may work out just these statements and expressions."""
    at_once, rerolls = _needs(ByIdentity([*statements, None, *read_after], (statements, read_after)))
    cup, done = DiceCup(rng), 0
    results: list[Result] = []
    while done < trials:
        count = min(at_once, trials - done)
        names: dict[str, Value] = {
            name: integers.constant(own) if isinstance(own, int) else integers.measured(own[done : done + count])
            for name, own in numbers.items()
        }
        own_logs = {trial - done: log for trial, log in (logs or {}).items() if done <= trial < done + count}
        for log in own_logs.values():
            log.clear()
        try:
            tools = Tools(cup, rerolls, can_split=count > 1, player=player, is_watched=bool(logs))
            results.append(play(Trials(names, count, tools, own_logs)))
            done += count
        except CrowdedError:
            # Start over: keeping the batches that did fit would favour rolls of few dice.
            results, done, at_once = [], 0, max(1, count // 4)
    return results


@lru_cache(maxsize=256)
def _needs(rule: ByIdentity[tuple[Sequence[Statement], Sequence[tree.Expression]]]) -> tuple[int, bool]:
    """How many trials' names fit in memory at once, and whether dice must remember how they were rolled."""
    statements, results = rule.value
    at_once = max(1, _NUMBERS_AT_ONCE // (1 + _most_names_held(statements, results)))
    return at_once, any(map(_rerolls, [*expressions_in(statements), *results]))


def _most_names_held(statements: Sequence[Statement], results: Sequence[tree.Expression]) -> int:
    """A name is held from the statement that sets it until the last that reads it."""
    held = {name for result in results for name in result.names}
    most = len(held) + len(results)
    for statement in reversed(statements):
        held.difference_update([statement.key] if isinstance(statement, Let) else statement.changes)
        held.update(*(expression.names for expression in expressions_in([statement])))
        most = max(most, len(held))
    return most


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
    logs: Logs | None = None,
) -> list[Array]:
    """Carry out the statements in order, then roll each of `results`. `numbers` may differ from trial to trial."""
    statements, wanted = list(entries), list(results)

    def play(batch: Trials) -> list[Array]:
        return [total.array(batch.count) for total in totals_after(statements, wanted, batch).totals(batch)]

    batches = in_batches(play, statements, wanted, numbers, trials, rng, player, logs)
    return [end_to_end([batch[column] for batch in batches]) for column in range(len(wanted))]


def end_to_end(arrays: Sequence[Array]) -> Array:
    """Join the batches' results. They stay in a narrow type, so widen them before doing sums on them."""
    return arrays[0] if len(arrays) == 1 else np.concatenate([np.zeros(0, np.int8), *arrays])
