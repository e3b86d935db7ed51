"""A whole turn in 10,000."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, segment_sums
from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import counted
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import Check, Model
from dicesweep.models.builtin.ten_thousand import throw
from dicesweep.models.builtin.ten_thousand.banked import Start, banked_scores
from dicesweep.models.builtin.ten_thousand.best_turn import TURN_RULES, TurnPolicy, TurnRules, policy_for
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.declarations import Follows, Parameter
from dicesweep.models.kinds import Choice, Whole
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.stack import Stack, if_it_has_fractions, no_fraction

POINTS = Whole(0, 10**12)
TURN_RULE = (
    "After each scoring throw the player sets aside any dice that all score, then banks the turn's total or "
    "throws the rest. A bust loses the whole total. Setting aside every die is called hot dice."
)
_CELLS_AT_ONCE = 1024
_WEIGHTS_AT_ONCE = 10_000_000


class Turn(Model):
    game_title = throw.GAME_TITLE
    summary = "A whole turn in 10,000: after each scoring throw, set dice aside, then bank or throw the rest."
    parameters = (
        throw.HAND_SIZE,
        replace(throw.DICE_IN_HAND, help="How many dice are thrown first.",
                follows=Follows("hand_size", "`hand_size`")),
        Parameter("turn_total", POINTS, "0", "points at stake", "Points already set aside this turn.",
                  "{} points at stake"),
        throw.SCORING,
        throw.DIE,
        Parameter("min_bank", POINTS, "0", "points needed to bank", "The least total that may be banked.",
                  "{} needed to bank"),
        Parameter("hot_dice", Choice(("optional", "forced", "none"), {"no": "none", "off": "none"}), "optional",
                  "hot dice", "Having set every die aside, the player may, must or may not throw them all again. "
                  "Under `none` they bank, even below `min_bank`.",
                  {"optional": "optional hot dice", "forced": "forced hot dice", "none": "no hot dice"}),
        Parameter("strategy", Choice(("optimal", "threshold")), "optimal", "strategy",
                  "`optimal` maximises the expected score. `threshold` sets aside the best-scoring dice, and banks by "
                  "`bank_at` and `bank_with_dice`.", {"optimal": "best play", "threshold": "rule of thumb"}),
        Parameter("bank_at", POINTS, "300", "total at which a rule of thumb banks",
                  "`threshold` banks with at least this total.", "bank at {}", needs="strategy"),
        Parameter("bank_with_dice", Whole(0, limits.HAND_SIZE), "0", "dice left at which a rule of thumb banks",
                  "`threshold` also banks with 1 to this many dice left.",
                  lambda n, _: f"or with up to {counted(n, 'die', 'dice')} left" if n else "at that total only",
                  needs="strategy"),
    )  # fmt: skip
    outputs = (
        Output("score", "number", "turn score", "The points banked; a bust scores 0.", long_tailed=True),
        Output("bust", "chance", "a bust", "The turn ends in a bust."),
        Output(
            "net_score",
            "mean",
            "gain from throwing",
            "`score` − `turn_total`: positive means throw.",
            needs="turn_total",
        ),
    )

    def checks(self) -> list[Check]:
        ends = Check(("scoring", "hand_size", "die", "hot_dice", "strategy"), _check_ends)
        return [*super().checks(), *throw.CHECKS, ends]

    def doubts(self, given: Mapping[str, Sequence[Any]]) -> list[str]:
        return throw.doubt_the_hand(given)

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        for first in range(0, len(cells), _CELLS_AT_ONCE):
            batch = cells.take(slice(first, first + _CELLS_AT_ONCE))
            stack = Stack.of(_scores(batch, fractions))
            busts, banks = (
                segment_sums(stack.weights * ends, stack.sizes) for ends in (stack.values == 0, stack.values > 0)
            )
            outputs = {
                "score": stack,
                "net_score": replace(stack, values=stack.values - batch.numbers("turn_total")[stack.cell_of_row]),
                "bust": Stack.of_chances(busts, banks, stack.denominators),
            }
            yield {name: outputs[name] for name in wanted}

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        policy = policy_for(TurnRules.of(cell), cell["turn_total"]) if cell["strategy"] == "optimal" else None
        dice, totals = np.full(trials, cell["dice_in_hand"]), np.full(trials, cell["turn_total"])
        scores: list[Array] = []
        while len(dice):
            if len(scores) > limits.SIMULATED_ROUNDS:
                raise ConfigError(f"a simulated turn ran past the limit of {limits.SIMULATED_ROUNDS:,} throws.")
            options = throw.throw_dice(cell, dice, rng)
            scoring: Array = np.any(options, axis=1)
            dice, totals, options = dice[scoring], totals[scoring], options.compress(scoring, axis=0)
            kept, banks = (
                policy.choose(dice, totals, options) if policy else _rule_of_thumb(cell, dice, totals, options)
            )
            dice, totals = dice - kept, totals + options[np.arange(len(kept)), kept]
            scores.append(np.concatenate([np.zeros(len(scoring) - len(dice), np.int64), totals[banks]]))
            dice, totals = np.where(dice, dice, cell["hand_size"])[~banks], totals[~banks]
        score = np.concatenate(scores)
        return {"score": score, "bust": score == 0, "net_score": score - cell["turn_total"]}

    def seconds(self, cell: Cell) -> tuple[float, float]:
        return 5e-3, 1e-6

    def rules(self) -> list[str]:
        return [
            TURN_RULE,
            throw.SCORING_RULE,
            "Best play makes the turn's expected score as high as it can be. A rule of thumb always sets aside the "
            "best-scoring dice, and banks at a fixed total or with few dice left.",
        ]


def _check_ends(cell: Cell) -> None:
    TurnRules(**cell, min_bank=0, bank_at=0, bank_with_dice=0).check_ends()


def _scores(cells: Cells, fractions: bool) -> list[Distribution]:
    """The final score of each cell. Cells that share a solved game are followed together."""
    groups: dict[int, tuple[TurnPolicy, list[tuple[int, Cell]]]] = {}
    rules, rule_of_cell = cells.distinct(*TURN_RULES)
    games = [TurnRules.of(rule) for rule in rules]
    for index, cell in enumerate(cells):
        with cells.blaming(cell):
            policy = policy_for(games[rule_of_cell[index]], cell["turn_total"])
        groups.setdefault(id(policy), (policy, []))[1].append((index, cell))
    scores = [no_fraction()] * len(cells)
    for policy, members in groups.values():
        at_once = max(1, _WEIGHTS_AT_ONCE // policy.worth.size)
        for some in (members[first : first + at_once] for first in range(0, len(members), at_once)):
            starts = [Start(cell["dice_in_hand"], cell["turn_total"]) for _, cell in some]
            with if_it_has_fractions(fractions):
                for (index, _), score in zip(some, banked_scores(policy, starts, fractions), strict=True):
                    scores[index] = score
    return scores


def _rule_of_thumb(cell: Cell, dice: Array, totals: Array, options: Array) -> tuple[Array, Array]:
    kept = options.argmax(axis=1)
    left, totals = dice - kept, totals + options.max(axis=1)
    wants_to = (totals >= cell["bank_at"]) | ((left >= 1) & (left <= cell["bank_with_dice"]))
    banks = wants_to & (totals >= cell["min_bank"])
    if cell["hot_dice"] != "optional":
        banks[left == 0] = cell["hot_dice"] == "none"
    return kept, banks
