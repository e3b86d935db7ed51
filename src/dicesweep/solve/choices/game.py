"""A rule with choices, compiled as a chain. A single roll is a chain of one round, which ends at its last choice."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dicesweep.common.arrays import Array, merge_rows
from dicesweep.language import tree
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.goal import choices_in
from dicesweep.language.rules.state import StateLayout, StateNumber
from dicesweep.language.statements import Statement, Update
from dicesweep.solve.choices.options import NumberStage, stage_of
from dicesweep.solve.choices.turns.stage import PlayedTurn, TurnStage
from dicesweep.solve.pools.base import own_dice
from dicesweep.solve.rolls.choices import RollPart, RollWithChoices
from dicesweep.solve.rounds.compiled import CompiledChain, staged
from dicesweep.solve.rounds.liveness import without_dead_state
from dicesweep.solve.rounds.stage import Axes, Outcomes, Positions, RoundStage
from dicesweep.solve.steps import needed_by

_PLAYED = "played all"  # the state that ends a single roll. No user's name holds a space

Picker = Callable[[NumberStage, Positions], Array]  # the pick in each situation


@dataclass(frozen=True)
class ChoosingRule:
    """One cell's rule, cut at its choices."""

    rule: Rule
    roll: RollWithChoices
    parts: list[RollPart]  # one before each choice, and one that gives the next state and then the totals
    choices: list[NumberStage]
    measures: Mapping[str, RollPart]  # of a single roll, whose measures go on from its last choice
    setup: ChoosingRule | None = None  # where choices are made before the first round: a roll that gives the state

    @classmethod
    def of_chain(cls, rule: Rule) -> ChoosingRule:
        live = without_dead_state(rule)
        roll = RollWithChoices(live.round, rule.numbers, rule.state.names, rule.state.namings)
        parts, offers = roll.split(list(map(roll.result, [*rule.state.values, *rule.totals.values()])))
        return cls(rule, roll, parts, [stage_of(offer, roll.hands) for offer in offers], {}, cls._of_setup(live))

    @classmethod
    def _of_setup(cls, rule: Rule) -> ChoosingRule | None:
        """The statements before the first round as a single roll, which ends in the state. None if none is a choice."""
        if not choices_in(rule.start):
            return None
        roll = RollWithChoices(rule.start, rule.numbers, namings=rule.state.namings)
        (first, *parts, last), offers = roll.split(list(map(roll.result, rule.state.values)))
        state = [_PLAYED, *rule.state.names]
        parts = [first._replace(columns=state), *parts, last._replace(results=[1, *last.results])]
        choices = [stage_of(offer, roll.hands) for offer in offers]
        return cls(_one_round(rule.start, state, rule.numbers, {}), roll, parts, choices, {})

    @classmethod
    def of_roll(
        cls, entries: Sequence[Statement], results: Mapping[str, tree.Expression], numbers: dict[str, int]
    ) -> ChoosingRule:
        roll = RollWithChoices(entries, numbers)
        (first, *parts, last), offers = roll.split([roll.result(result) for result in results.values()])
        state = [_PLAYED, *last.columns]
        rule = _one_round(entries, state, numbers, results)
        parts = [first._replace(columns=state), *parts, RollPart(last.columns, [1, *map(roll.column, last.columns)])]
        measures = {name: RollPart(state, [result]) for name, result in zip(results, last.results, strict=True)}
        return cls(rule, roll, parts, [stage_of(offer, roll.hands) for offer in offers], measures)

    def layout_of(self, part: int, wanted: Sequence[str]) -> tuple[int, dict[str, int]]:
        """How many of a part's results are the next position, and the place of each wanted total among the results."""
        if part < len(self.choices):
            return len(self.parts[part].results), {}
        width = len(self.rule.state.names)
        return width, {name: place for place, name in enumerate(self.rule.totals, width) if name in wanted}


def _one_round(
    entries: Sequence[Statement], state: Sequence[str], numbers: dict[str, int], measure: Mapping[str, tree.Expression]
) -> Rule:
    """A single roll as a chain. Its state starts at 0, and its one round sets `_PLAYED`, which ends it."""
    return Rule(
        numbers,
        dice=[],
        state=StateLayout(tuple(map(StateNumber, state))),
        start=[Update(dict.fromkeys(state, tree.constant(0)))],
        round=list(entries),
        until=[tree.Expression(tree.Name(_PLAYED), _PLAYED)],
        ending=[],
        measure=dict(measure),
        is_one_roll=True,
    )


class ChoosingGame(CompiledChain):
    """The stages of a round, for the explorer: a roll, and then a choice and a roll for each choice of the rule.

    Each choice leads to all of its options or, given a `picker`, to just one. Given a `turn`, that one stage takes the
    place of all those that its plan covers.
    """

    def __init__(
        self,
        choosing: ChoosingRule,
        wanted: Sequence[str],
        fractions: bool,
        picker: Picker | None = None,
        turn: TurnStage | PlayedTurn | None = None,
    ) -> None:
        self.choosing, self.picker, self.turn = choosing, picker, turn
        super().__init__(choosing.rule, [], wanted, fractions)
        if choosing.rule.is_one_roll:
            self.measured_columns = list(range(1 + len(choosing.rule.state.names)))

    def _opening(self) -> RoundStage:
        if setup := self.choosing.setup:
            return _Setup(ChoosingGame(setup, [], self.fractions, self.picker))
        return super()._opening()

    def _measure(self, name: str) -> RoundStage:
        if part := self.choosing.measures.get(name):
            return RoundStage(part.columns, part.results, self.fractions)
        return super()._measure(name)

    def _stages(self) -> list[RoundStage]:
        stages: list[RoundStage] = []
        for place, part in enumerate(self.choosing.parts):
            if self.turn and self.turn.plan.first < place <= self.turn.plan.last:
                continue
            if place:
                choice = self.choosing.choices[place - 1]
                stages.append(_Picked(choice, self.picker) if self.picker else choice)
            if self.turn and place == self.turn.plan.first:
                stages += [*self.turn.plan.before, self.turn]
            else:
                width, totals = self.choosing.layout_of(place, self.totals)
                amounts = {name: part.results[at] for name, at in totals.items()}
                stages += staged(part.columns, part.results[:width], self.fractions, amounts)
        return _with_sure_stages_joined(stages) if self.picker else stages


class _Setup(RoundStage):
    """A setup with choices, played through for one cell. With no picker, it gives all that any play can lead to."""

    def __init__(self, game: ChoosingGame) -> None:
        super().__init__([], [], game.fractions)
        self.game = game

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        so_far = self.game.opening.outcomes(positions, axes)
        for stage in self.game.stages:
            more = stage.outcomes(so_far.reached, axes)
            rows, weights = merge_rows(more.reached, so_far.weights.repeat(more.counts) * more.weights)
            reached, denominator = [column[rows] for column in more.reached], so_far.denominator * more.denominator
            so_far = Outcomes(np.array([len(rows)]), reached, weights, denominator, so_far.endless or more.endless)
        cells, _played, *state = so_far.reached
        weights = so_far.weights if self.game.picker else so_far.weights / so_far.weights.sum()
        return so_far._replace(reached=[cells, *state], weights=weights)


class _Picked(RoundStage):
    """A choice with just one outcome: the option that the picker takes."""

    def __init__(self, choice: NumberStage, picker: Picker) -> None:
        super().__init__(choice.names, [], fractions=False)
        self.choice, self.picker = choice, picker

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        reached = self.choice.after(positions, self.picker(self.choice, positions))
        return Outcomes(np.ones(len(positions[0]), int), reached, np.ones(len(positions[0])), 1, endless=False)


class _Joined(RoundStage):
    """A roll, with the stages on each side of it that have one sure outcome. The positions between are not listed."""

    def __init__(self, before: list[RoundStage], roll: RoundStage, after: list[RoundStage]) -> None:
        self.names, self.program, self.totals = [*before, roll][0].names, roll.program, roll.totals
        self.before, self.roll, self.after = before, roll, after

    def outcomes(self, positions: Positions, axes: Axes) -> Outcomes:
        rolled = self.roll.outcomes(_through(self.before, positions), axes)
        return rolled._replace(reached=_through(self.after, rolled.reached))


def _through(stages: Sequence[RoundStage], positions: Positions) -> list[Array]:
    for stage in stages:
        positions = stage.outcomes(positions, {}).reached
    return list(positions)


def _is_sure(stage: RoundStage) -> bool:
    """Whether it has one outcome in each position, and adds to no total."""
    return (
        not isinstance(stage, PlayedTurn)
        and not stage.totals
        and not any(map(own_dice, needed_by(stage.program.targets)))
    )


def _with_sure_stages_joined(stages: list[RoundStage]) -> list[RoundStage]:
    """A stage for each roll. Once the picks are fixed a choice has one outcome, so it needs no nodes of its own."""
    rolls = [place for place, stage in enumerate(stages) if not _is_sure(stage)] or [0]
    return [
        _Joined(stages[:place] if place == rolls[0] else [], stages[place], stages[place + 1 : end])
        for place, end in zip(rolls, [*rolls[1:], len(stages)], strict=True)
    ]
