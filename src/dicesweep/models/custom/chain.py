"""Any rule that repeats until it ends, written in the config."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.errors import ConfigError
from dicesweep.language.rules import chain_reader, goal, listing, measures, rulebook
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.rulebook import CellDice
from dicesweep.language.rules.written import WrittenRules
from dicesweep.models.base import Check
from dicesweep.models.cells import Cell, Cells, dice_in, whole_numbers
from dicesweep.models.custom import chain_checks, columns
from dicesweep.models.custom.base import OwnRules
from dicesweep.models.custom.long_run import EndlessPlay
from dicesweep.models.roll_checks import seconds_of_calls, seconds_to_roll
from dicesweep.simulate.chains import GameLengths, play, play_rounds, typical_lengths
from dicesweep.simulate.logs import Logs
from dicesweep.solve.chains.wanted import Wanted
from dicesweep.solve.choices.game import ChoosingRule
from dicesweep.solve.rounds.card_kinds import kinds_of_card
from dicesweep.solve.stack import Stack

_TRIAL_ROUNDS, _TRIAL_SECONDS = 128, 0.03  # a few games are played for whichever is longer


class Chain(OwnRules):
    game_title = "Games of several rounds"
    summary = "Any rule that repeats until it ends. Axes are your own names, and hold numbers, dice or words."
    sections: ClassVar[Mapping[str, str]] = {
        **rulebook.SECTIONS,
        "piles": "Names decks that start empty. They hold cards or dice from round to round. `players.hand` "
        "gives one to each member of that team.",
        "teams": "Team → its members: label → a row, or fields, with `from` for a row to start from and `copies` for "
        "how many. Or the name of a sheet, for a member a row. A field that some line sets is part of the state.",
        "start": "Names the state, and gives its first values. They may use axes and dice.",
        "setup": "Lines like those of `round`, which are played once, after `start`.",
        "round": "The lines of one round, which happen in order. Write `round: |` above them. It takes the place of "
        "`let`, `step` and `reshuffle`.",
        "let": "Names the rolls of one round. They, and any dice axes, are rolled afresh each round. One may be "
        "a choice.",
        "step": "The new state, all applied at once. A name that is left out keeps its value.",
        "until": "Names the endings. Each round begins by testing them on the state, in order; the first that holds "
        "ends it. Each gives a chance, and a variable `<ending>_round`; `rounds` counts the rounds played.",
        "reshuffle": "Deck → a test, which sees what `step` sees. Where it holds, every card goes back at the end of "
        "the round.",
        "totals": "Names what each round adds up, outside the state. Each sees the names as `round` leaves them, "
        "or what `step` sees, and gives a mean with its spread, but no distribution. One may be the goal of choices.",
        "long_run": "For a chain with no `until`: names what to measure in a round, as play goes on for ever. Each "
        "sees what one of `totals` would. One whose form is yes or no is a share of the rounds; any other is a "
        "mean and a variable.",
        "measure": f"{measures.MEASURE_HELP} Optional, and taken on the final state.",
        "outcomes": f"{measures.OUTCOMES_HELP} They too are taken on the final state.",
        "joint": measures.JOINT_HELP,
        **goal.SECTIONS,
    }

    def __init__(self, written: WrittenRules, axes: Mapping[str, Sequence[Any]]) -> None:
        super().__init__(written, axes)
        self.reader = chain_reader.ChainReader(self.written, axes)
        self.book, self.outputs, self.remarks = self.reader.book, self.reader.outputs, self.reader.remarks
        self.measures, self.rule_doubts = self.reader.measures, self.reader.doubts
        self.endings = [name for name, _ in self.written.until]
        self.endless_play = EndlessPlay(self.rule_of) if written.long_run else None
        if self.reader.goal:
            self.play_for(self.reader.goal, self.reader.choice_names)
            self.situation_names += tuple(self.reader.fields)

    def rule_of(self, cell: Cell, every_card: bool = False) -> Rule:
        """The state tells a deck's cards apart only as far as the rules do, unless `every_card` is to be followed."""
        return _rule(self.reader, dice_in(cell), every_card or not self.written.decks)._replace(
            numbers=whole_numbers(cell)
        )

    def choosing_rule(self, cell: Cell) -> ChoosingRule:
        return ChoosingRule.of_chain(self.rule_of(cell))

    def check_of_rule(self) -> Check:
        if self.chooser:
            return Check(self.axes, self._check_with_choices)
        return Check(self.axes, self._check, partial(columns.suspects, self._try_many), met_in_solving=True)

    def _check(self, cell: Cell) -> None:
        if self.written.teams:  # they are often too large to solve, and then compiling them would be the longest wait
            chain_checks.try_out(self.rule_of(cell, every_card=True))
        else:
            chain_checks.check_rule(self.rule_of(cell))

    def _check_with_choices(self, cell: Cell) -> None:
        """Cutting the round at its choices compiles it, and so checks it."""
        choosing = self.choosing_rule(cell)
        rule = choosing.rule.starting_at([0] * len(choosing.rule.state.names)) if choosing.setup else choosing.rule
        chain_checks.check_rule(rule._replace(round=[]))

    def _try_many(self, cells: Cells) -> None:
        chain_checks.play_first_rounds(self.rule_of(cells.cell(0)), columns.number_columns(cells), len(cells))

    def solve_columns(self, cells: Cells, names: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        from dicesweep.models.custom import chain_batches  # SciPy is slow to import, and planning does not need it

        if self.endless_play:
            return self.endless_play.solve(cells, names, fractions)
        measured = {*measures.columns_of_all(self.measures), *dict(self.written.totals)}
        asked = Wanted(self.endings, [name for name in names if name in measured], names)
        if self.chooser:
            return self.chooser.solve(cells, asked, fractions)
        return chain_batches.Batcher(self.rule_of, asked, fractions).solve(cells)

    def simulate_rule(
        self, cell: Cell, trials: int, rng: np.random.Generator, logs: Logs | None
    ) -> Mapping[str, Array]:
        player = self.chooser.player(cell) if self.chooser else None
        rule = player.rule if player else self.rule_of(cell, every_card=True)
        if self.endless_play and logs:
            play_rounds(rule, limits.ENDLESS_ROUNDS_SHOWN, trials, rng, logs)
            return {}
        if self.endless_play:
            return self.endless_play.simulate(cell, rule, trials, rng)
        endings, rounds, numbers, totals = play(rule, trials, rng, player, None if player else _vet_long_trials, logs)
        outputs = (
            self.simulated_measures(numbers, logs) | {"rounds": rounds} | dict(zip(rule.totals, totals, strict=True))
        )
        for index, name in enumerate(self.endings):
            outputs |= {name: endings == index, f"{name}_round": rounds.compress(endings == index)}
        return outputs

    def seconds_of_rule(self, cell: Cell) -> tuple[float, float]:
        """The states are guessed from the largest number that the start or an ending mentions."""
        numbers = whole_numbers(cell)
        bounds = [expression for _, expression in (*self.written.start, *self.written.until)]
        mentioned = [int(digits) for bound in bounds for digits in re.findall("[0-9]{1,9}", bound.text)]
        mentioned += [abs(numbers.get(name, 0)) for bound in bounds for name in bound.names]
        states = max([1, *mentioned]) ** min(len(self.written.start), 3)
        states *= 10 ** min(len(self.book.changing_fields) * len(self.written.teams), 4) if self.book else 1
        if self.endless_play:
            return 0.05, 1e-5
        if self.chooser:
            return 0.1 + min(1e-5 * states, 10), 4e-6
        playing = _seconds_to_play(self, tuple(cell.items()))
        return (0.002 if numbers else 0.02) + min(5e-6 * states, 1), playing.for_a_trial

    def seconds_for_a_block(self, cell: Cell) -> float:
        seconds = super().seconds_for_a_block(cell)
        if self.endless_play or self.chooser:
            return seconds
        playing = self.with_sizes(lambda sized: _seconds_to_play(self, tuple(sized.items())), cell)
        return seconds + playing.for_a_block

    def rules(self) -> list[str | Listing]:
        return [
            *rulebook.spelled_out(self.written),
            *listing.spelled_out("It starts with", self.written.start),
            *listing.of_lines("Then, once:", self.written.setup),
            *listing.spelled_out(
                "Before each round, it ends at the first of these that holds:", self.written.until, "if"
            ),
            *listing.of_lines("Each round, in order:", self.written.round),
            *listing.spelled_out("Each round rolls", self.written.let),
            *listing.spelled_out("Then, all at once,", self.written.step, "becomes"),
            *listing.spelled_out("A deck is made whole again:", self.written.reshuffle, "if"),
            *listing.spelled_out("Added up over the rounds:", self.written.totals, "gains"),
            *listing.spelled_out("It never ends. Measured in a round, in the long run:", self.written.long_run),
            *listing.spelled_out("Measured at the end:", self.written.measure),
            *listing.spelled_out("The outcome is the first of these that holds:", self.written.outcomes, "if"),
            *goal.spelled_out(self.reader.goal, self.written),
        ]


@lru_cache(maxsize=256)
def _rule(reader: chain_reader.ChainReader, dice: CellDice, every_card: bool) -> Rule:
    rule = reader.rule_with(dice, {}) if every_card else _rule(reader, dice, True)
    if every_card or reader.follows_single_cards:
        return rule
    axes = [name for name, value in dice if value is None]
    return reader.rule_with(dice, kinds_of_card(rule, axes, moves_cards=reader.has_lines))


class _PlayingSeconds(NamedTuple):
    for_a_block: float  # of trials, however few
    for_a_trial: float


@lru_cache(maxsize=256)
def _seconds_to_play(chain: Chain, cell: tuple[tuple[str, Any], ...]) -> _PlayingSeconds:
    """Nothing in a rule's text says how long its games are, so a few are played."""
    rule, lengths = chain.rule_of(dict(cell), every_card=True), GameLengths(1, 1)
    calls = 3e-5 + seconds_of_calls(rule.round)  # each round makes them all, so long as one game is left
    with suppress(ConfigError):  # the job will report it
        lengths = typical_lengths(rule, max(_TRIAL_ROUNDS, int(_TRIAL_SECONDS / calls)))
    one_round = 4e-9 + seconds_to_roll([], rule.round, rule.numbers)
    return _PlayingSeconds(lengths.longest * calls, 2e-8 + lengths.mean * one_round)


def _vet_long_trials(rule: Rule, state: Sequence[int], trials: int) -> None:
    from dicesweep.solve.explore import stopping  # SciPy is slow to import, and few simulations come to this

    stopping.vet_long_trials(rule, state, trials)
