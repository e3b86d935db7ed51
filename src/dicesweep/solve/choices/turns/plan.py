"""Divides a stretch of a round into what the state alone decides, what the turn does, and what needs both.

A column is the *turn's own* if it depends on the turn's dice or picks. Any other is the state's, and is passed on.
Where the turn does depend on the state, as for how many dice to throw, that number is one of its *settings*, and the
turn is listed once for each combination of them. A draw from a deck would make every count of cards a setting, so it
may be made *before* the turn instead, and its card is then the state's.

The turn ends in an *exit*: all that the rest of the rule needs to know of it, such as a box and its points. The
*landing* then works out, from the state and the exit, where the game stands. It rolls no dice.

The turn's last choice may be among options that the state alone decides, such as the boxes that are still open. The
turn is then listed up to that choice, and from there once for each option.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import count
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.solve.choices.options import NumberStage, stage_of
from dicesweep.solve.pools.base import Ask, own_dice
from dicesweep.solve.pools.changes import Drawn
from dicesweep.solve.pools.hands import HandList
from dicesweep.solve.rolls.choices import Aspect, CarriedValue, RollPart
from dicesweep.solve.rounds.compiled import staged
from dicesweep.solve.rounds.stage import RoundStage
from dicesweep.solve.rounds.sure import SureResults
from dicesweep.solve.steps import Operand, State, Step, needed_by, needed_from, restated, steps_in

_FEW_COLUMNS = 8

Columns = dict[str, Array]


class RollAndChoice(NamedTuple):
    """One roll of a turn, and the choice that follows it."""

    rolls: list[RoundStage]  # on the turn's own columns
    own_names: list[str]  # those of the choice's situation
    choice: NumberStage  # as the whole rule has it
    own_choice: NumberStage | None  # on the turn's own columns and its settings; None if the state gives the options


class _OfTheState(NamedTuple):
    """Some columns that follow from the state's columns so far."""

    names: list[str]
    results: SureResults

    def given(self, columns: Columns, rows: int) -> Columns:
        values = self.results.given(columns)
        return {name: np.broadcast_to(value, rows) for name, value in zip(self.names, values, strict=True)}


class TurnPlan:
    """A turn from the round's part `first` to its part `last`, with the choices between them."""

    def __init__(
        self,
        parts: Sequence[RollPart],
        choices: Sequence[NumberStage],
        hands: HandList,
        first: int,
        last: int,
        draws_before: bool,
    ) -> None:
        """With `draws_before`, the first part's draws from the state's decks are made `before` the turn."""
        self.before, opening = _divided(parts[first]) if draws_before else ([], parts[first])
        self.first, self.last, self.names, self._hands = first, last, opening.columns, hands
        self.links: list[RollAndChoice] = []
        self._settings: list[dict[Step, str]] = [{}]  # for the columns at the start, and at each choice
        self._passing: list[_OfTheState] = []  # for each choice: the state's columns in its situation
        self._serials = count()
        own: list[str] = []
        for place, part in enumerate([opening, *parts[first + 1 : last]], first):
            own = self._add_link(part, choices[place], own, is_last=place == last - 1)
        self._add_ending(parts[last], own)
        self._of_settings = [_OfTheState([*named.values()], SureResults([*named])) for named in self._settings]

    @property
    def is_useful(self) -> bool:
        """Whether it holds some dice or a choice of its own, and only its last choice is among the state's options."""
        if not (self.links[-1].own_names or self.links[0].own_choice):
            return False
        return all(link.own_choice for link in self.links[:-1]) and self._can_choose

    @property
    def columns_read(self) -> int:
        """How many of the state's columns the settings depend on."""
        steps = needed_by([step for named in self._settings for step in named])
        return len({step.name for step in steps if isinstance(step, State)})

    def of_states(self, columns: Sequence[Array], rows: int) -> tuple[list[Columns], Columns]:
        """From the columns of some positions before the turn: the state's columns at each choice, and the settings."""
        known = [dict(zip(self.names, columns, strict=True))]
        for passing in self._passing:
            known.append(passing.given(known[-1], rows))
        settings: Columns = {}
        for columns_there, found in zip(known, self._of_settings, strict=True):
            settings |= found.given(columns_there, rows)
        return known[1:], settings

    def _add_link(self, part: RollPart, choice: NumberStage, own: list[str], is_last: bool) -> list[str]:
        """Add a roll and the choice after it. Takes the turn's own columns before both, and returns those after."""
        offer, own_steps = choice.offer, _own_steps(part.results, own)
        results = dict(zip(choice.names, part.results, strict=True))
        passing = {name: result for name, result in results.items() if result not in own_steps}
        own_names = [name for name in results if name not in passing]
        rolls = staged(own, self._with_settings([results[name] for name in own_names], own_steps), fractions=False)
        self._passing.append(_OfTheState(list(passing), SureResults(list(passing.values()))))
        self._settings.append({})

        own_steps, intervals = _own_steps(offer.settings, own_names), offer.settings[2:]
        has_the_states_dice = bool(offer.pool and offer.pool.column in passing)
        has_the_states_numbers = is_last and not offer.pool and bool(steps_in(intervals)) and not own_steps
        self._can_choose = not (has_the_states_dice and own_steps)
        onward = [value for value in offer.onward if value.column not in passing]
        own_choice = None
        if has_the_states_dice or has_the_states_numbers:
            self.is_theirs = self._with_settings([offer.settings[1]], set())[0]
        else:
            settings = self._with_settings(offer.settings, own_steps)
            situation = [value for value in offer.situation if value.column not in passing]
            situation += [CarriedValue(name, Aspect.NUMBER) for name in self._settings[-1].values()]
            own_choice = stage_of(offer._replace(situation=situation, settings=settings, onward=onward), self._hands)
        self.links.append(RollAndChoice(rolls, own_names, choice, own_choice))
        return [value.column for value in onward]

    def _add_ending(self, part: RollPart, own: list[str]) -> None:
        """Divide the last part between `last_roll`, which gives the exit, and the `landing`.

        The roll takes every step that needs no state, and every step that its dice need.
        """
        own_steps, steps = _own_steps(part.results, own), needed_by(steps_in(part.results))
        in_turn = own_steps.intersection(needed_by([step for step in steps if own_dice(step)]))
        for step in steps:
            if step in own_steps and all(used in in_turn or not used.uses_state for used in steps_in(step.inputs)):
                in_turn.add(step)
        exits = {step: f"exit {place}" for place, step in enumerate(needed_from(steps_in(part.results), in_turn))}
        self.exit_names = list(exits.values())
        self.last_roll = RoundStage(own, self._with_settings(list(exits), own_steps), fractions=False)
        self.landing = SureResults(restated(part.results, exits))

    def _with_settings(self, results: Sequence[Operand], own_steps: Set[Step]) -> list[Operand]:
        """Copies of the results, in which whatever the state alone decides is a setting."""
        of_state = {step for step in needed_by(steps_in(results)) if step.uses_state and step not in own_steps}
        named = self._settings[-1]
        for step in needed_from(steps_in(results), of_state):
            named.setdefault(step, f"setting {next(self._serials)}")
        return restated(results, named)


def plans(parts: Sequence[RollPart], choices: Sequence[NumberStage], hands: HandList) -> Iterator[TurnPlan]:
    """Every way to take a turn out of a round, from those with the most choices.

    A turn that depends on much of the state is likely to differ in every state, so it is left until last.
    """
    unlikely = []
    for length in range(len(choices), 0, -1):
        for first in range(len(choices) - length + 1):
            for draws_before in (False, True) if _settled_by_draws(parts[first]) else (False,):
                plan = TurnPlan(parts, choices, hands, first, first + length, draws_before)
                if plan.is_useful and plan.columns_read > _FEW_COLUMNS:
                    unlikely.append(plan)
                elif plan.is_useful:
                    yield plan
    yield from unlikely


def _settled_by_draws(part: RollPart) -> set[Step]:
    """The steps that can be settled by drawing from the state's decks, and rolling nothing."""
    steps = needed_by(steps_in(part.results))
    pools = (pool for step in steps if isinstance(step, Ask) and step.uses_state for pool in step.question.pools)
    dice = {pool for pool in pools if isinstance(pool, Drawn)}
    settled: set[Step] = set()
    for step in steps:
        if own_dice(step) <= dice and settled.issuperset(steps_in(step.inputs)):
            settled.add(step)
    is_left_open = any(own_dice(step) & dice for step in steps if step not in settled)
    return settled if dice and not is_left_open else set()


def _divided(part: RollPart) -> tuple[list[RoundStage], RollPart]:
    """The stages that draw from the state's decks, and the rest of the part."""
    carried = needed_from(steps_in(part.results), _settled_by_draws(part))
    names = {step: f"drawn {place}" for place, step in enumerate(carried)}
    return staged(part.columns, carried, fractions=False), RollPart([*names.values()], restated(part.results, names))


def _own_steps(results: Sequence[Operand], own_columns: Sequence[str]) -> set[Step]:
    """The steps behind these results that depend on dice, or on the turn's own columns."""
    own: set[Step] = set()
    for step in needed_by(steps_in(results)):
        is_own_column = isinstance(step, State) and step.name in own_columns
        if is_own_column or own_dice(step) or not own.isdisjoint(steps_in(step.inputs)):
            own.add(step)
    return own
