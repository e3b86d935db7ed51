"""One turn, listed once, and played for many states at a time.

Values and chances are arrays of position × state: a row for each position within the turn, and a column for each state
of the game. A roll multiplies one by a sparse matrix, and a choice takes the best of some of its rows. Working
backwards gives values, and working forwards gives chances.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # it loads `sparse` when that is first used, which planning a run never does

from dicesweep.common.arrays import Array, distinct_rows, starts_of, sums_before
from dicesweep.solve.choices.decisions import OPPONENT, PLAYER, tying_margin
from dicesweep.solve.choices.options import NumberStage
from dicesweep.solve.choices.turns.plan import Columns, TurnPlan
from dicesweep.solve.choices.turns.relevance import with_only_what_matters
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rounds.stage import Positions, RoundStage
from dicesweep.solve.steps import State

_MOST_OPTIONS = 1_000  # different ones, that the states may offer

Option = tuple[tuple[str, int], ...]  # one that the state offers: the columns that taking it sets


class UnsuitedError(Exception):
    """This turn cannot be shared, or sharing it would save nothing."""


class Exits(NamedTuple):
    """The ways in which a turn ends, after one option of its last choice."""

    chances: scipy.sparse.csr_array  # position × exit
    columns: Columns  # each is exit × 1, or a single number if all the exits agree


class _Group(NamedTuple):
    """The situations of a choice that have as many options as one another, and the same chooser."""

    situations: Array
    targets: Array  # option × situation
    mover: int


class TurnChoice:
    """One choice within a listed turn: the position that each option of each situation leads to."""

    def __init__(self, counts: Array, picks: Array, targets: Array, movers: Array) -> None:
        """`counts` and `movers` have an entry for each situation, and the others one for each option."""
        self.picks, self.targets, self.first_options = picks, targets, starts_of(counts)
        self.target_count = int(targets.max()) + 1
        kinds = distinct_rows([counts, movers], len(counts))[1]
        self.groups = [
            _Group(own, targets[self.first_options[own] + np.arange(counts[own[0]])[:, None]], movers[own[0]])
            for own in np.split(kinds.argsort(kind="stable"), np.bincount(kinds).cumsum()[:-1])
        ]

    def best(self, onward: Array) -> Array:
        """Situation × state: the value of the best option. `onward` is target × state."""
        values = np.empty((len(self.first_options), onward.shape[1]))
        for situations, targets, mover in self.groups:
            values[situations] = best_of(onward.take(targets, axis=0), mover)
        return values

    def best_and_taken(self, onward: Array, noise: float) -> tuple[Array, Array]:
        """The values, and the number of the option that is taken, which is the first of the best."""
        values = np.empty((len(self.first_options), onward.shape[1]))
        taken = np.empty(values.shape, np.intp)
        for situations, targets, mover in self.groups:
            count = len(targets)
            priorities = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))[:, None, None]
            values[situations], highest = best_and_priority(onward.take(targets, axis=0), mover, priorities, noise)
            taken[situations] = (self.first_options[situations, None] + count) - highest
        return values, taken


def best_of(options: Array, mover: int) -> Array:
    """Situation × state: the mover's best value, from option × situation × state."""
    return np.asarray(options.max(axis=0) if mover == PLAYER else options.min(axis=0))


def best_and_priority(options: Array, mover: int, priorities: Array, noise: float) -> tuple[Array, Array]:
    """From option × situation × state: the best value, and the highest priority of the options that tie with it."""
    best = best_of(options, mover)
    margin = tying_margin(best, noise)
    tied = options >= best - margin if mover == PLAYER else options <= best + margin
    return best, (tied.view(np.uint8) * priorities).max(axis=0)


def moved(chances: Array, targets: Array, target_count: int) -> Array:
    """Target × state, from the chance of each position in each state, and the one target that it leads to there."""
    states = chances.shape[1]
    places = targets * states + np.arange(states)
    return np.bincount(places.ravel(), chances.ravel(), target_count * states).reshape(target_count, states)


class TurnTable:
    """The turn under one combination of its settings, up to any choice among the state's own options."""

    def __init__(self, plan: TurnPlan, settings: Mapping[str, int]) -> None:
        self.plan, self._settings = plan, {name: np.array([value]) for name, value in settings.items()}
        self.steps: list[scipy.sparse.csr_array | TurnChoice] = []  # a roll is position × next position
        self.step_of_choice: dict[NumberStage, int] = {}  # the state's own comes after them all
        self._situations: dict[NumberStage, tuple[Numbering, int]] = {}
        self.endless, self.last_mover = False, PLAYER
        self._exits: dict[Option, Exits] = {}
        positions: Positions = [np.zeros(1, np.int64)]
        for link in plan.links:
            for stage in link.rolls:
                chances, numbering = self._rolled(stage, positions)
                self.steps.append(chances)
                positions = numbering.rows(slice(None))
            self.step_of_choice[link.choice], self._situations[link.choice] = (
                len(self.steps),
                (numbering, numbering.count),
            )
            names = link.own_names
            if link.own_choice:
                positions = self._add_choice(
                    link.own_choice, dict(zip(names, positions[1:], strict=True)), positions[0]
                )
                names = [value.column for value in link.own_choice.offer.onward]
            elif settings[plan.is_theirs.name] if isinstance(plan.is_theirs, State) else plan.is_theirs:
                self.last_mover = OPPONENT
        self._last_cells, self._last_columns = positions[0], dict(zip(names, positions[1:], strict=True))
        self.last_count = len(positions[0])
        self.listed_moves = sum(len(step.picks) if isinstance(step, TurnChoice) else step.nnz for step in self.steps)
        self._transposed = {
            at: step.T.tocsr() for at, step in enumerate(self.steps) if not isinstance(step, TurnChoice)
        }

    def exits(self, option: Option) -> Exits:
        """How the turn ends after one of the state's options, or after `()` if the state offers none."""
        if option not in self._exits:
            if len(self._exits) == _MOST_OPTIONS:
                raise UnsuitedError
            plan, count = self.plan, self.last_count
            known = self._last_columns | {name: np.full(count, value) for name, value in option}
            positions = [self._last_cells, *(known[name] for name in plan.last_roll.names)]
            chances, numbering = self._rolled(plan.last_roll, positions)
            told = dict(zip(plan.exit_names, numbering.rows(slice(None))[1:], strict=True))
            columns = with_only_what_matters(plan.landing.results, told)
            examples, exits = distinct_rows(list(columns.values()), numbering.count)
            merged = scipy.sparse.csr_array(
                (chances.data, exits[chances.indices], chances.indptr), (count, len(examples))
            )
            merged.eliminate_zeros()  # an option that is not on offer is worth infinity, and 0 × infinity is no number
            shaped = {name: own[examples, None] if np.ptp(own) else np.array(own[0]) for name, own in columns.items()}
            self._exits[option] = Exits(merged, shaped)
        return self._exits[option]

    def situations_of(self, choice: NumberStage, columns: Sequence[Array]) -> Array:
        """The number of each situation, from its cell and the turn's own columns, or -1 if this turn has none such."""
        numbering, count = self._situations[choice]
        numbers = numbering.number(columns)
        return np.where(numbers < count, numbers, -1)

    def values(self, last: Array, down_to: int = 0) -> Array:
        """The values of the positions before one of the steps, from those after them all."""
        for step in reversed(self.steps[down_to:]):
            last = step.best(last) if isinstance(step, TurnChoice) else step @ last
        return last

    def chances(self, last: Array, noise: float) -> Array:
        """The chance of each position after all the steps under best play, from the values of those."""
        values, taken = last, {}
        for at, step in reversed(list(enumerate(self.steps))):
            if isinstance(step, TurnChoice):
                values, taken[at] = step.best_and_taken(values, noise)
            else:
                values = step @ values
        chances = np.ones(values.shape)
        for at, step in enumerate(self.steps):
            if isinstance(step, TurnChoice):
                chances = moved(chances, step.targets.take(taken[at]), step.target_count)
            else:
                chances = self._transposed[at] @ chances
        return chances

    def _rolled(self, stage: RoundStage, positions: Positions) -> tuple[scipy.sparse.csr_array, Numbering]:
        numbering, parts = Numbering(1 + len(stage.results)), []
        for part in stage.in_parts(positions, self._settings):
            parts.append((part.counts, numbering.number(part.reached), part.weights))
            self.endless |= part.endless
        counts, targets, weights = map(np.concatenate, zip(*parts, strict=True))
        return scipy.sparse.csr_array(
            (weights, targets, sums_before(counts)), (len(counts), numbering.count)
        ), numbering

    def _add_choice(self, choice: NumberStage, known: Columns, cells: Array) -> Positions:
        known = known | {name: value.repeat(len(cells)) for name, value in self._settings.items()}
        situations = [cells, *(known[name] for name in choice.names)]
        counts, picks = choice.options(situations)
        reached = choice.after([column.repeat(counts) for column in situations], picks)
        numbering, movers = Numbering(len(reached)), np.where(choice.asked(situations).is_theirs, OPPONENT, PLAYER)
        self.steps.append(TurnChoice(counts, picks, numbering.number(reached).astype(np.intp), movers))
        return numbering.rows(slice(None))
