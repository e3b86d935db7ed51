"""The rules of a race, and where a score stands in it."""

from dataclasses import dataclass, replace

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.models.builtin.ten_thousand.best_turn import TURN_RULES, TurnRules
from dicesweep.models.cells import Cell

ME, THEM = 0, 1
RACE_RULES = (*TURN_RULES, "their_strategy", "goal", "last_turn", "opening")


@dataclass(frozen=True)
class Rules:
    turn: TurnRules
    goal: int
    last_turn: bool
    opening: int
    strategies: tuple[str, str]  # mine, then theirs

    @classmethod
    def of(cls, cell: Cell) -> "Rules":
        strategies = cell["strategy"], cell["their_strategy"]
        turn = TurnRules.of(cell | {"strategy": "threshold" if "threshold" in strategies else "optimal"})
        return cls(turn, cell["goal"], cell["last_turn"] == "true", cell["opening"], strategies)

    @property
    def step(self) -> int:
        return self.turn.step

    def steps(self, points: Array | int) -> Array:
        """The fewest steps that make at least these points."""
        return np.asarray(-(-points // self.step))

    def opening_at(self, score: Array | int) -> Array:
        return np.where(score == 0, self.opening, 0)

    def least_to_bank(self, score: Array | int) -> Array:
        return np.maximum(self.opening_at(score), max(1, self.turn.min_bank))

    def place(self, score: Array | int) -> Array:
        """Scores that play alike have one place: the steps still needed, and one more for a player yet to open."""
        return self.steps(self.goal - score) + (self.opening_at(score) > 0)

    def is_unopened(self, place: Array) -> Array:
        return place > self.steps(self.goal)

    def need(self, place: Array) -> Array:
        """The steps from a place to the goal."""
        return place - self.is_unopened(place)

    def edge(self, mine: Array | int, theirs: Array | int) -> Array:
        """Who is ahead when both are at one place: 1 for me, -1 for them, or 0. Only a last turn asks."""
        ahead = np.sign((mine - self.goal) % self.step - (theirs - self.goal) % self.step)
        return np.asarray(ahead if self.last_turn else np.zeros_like(ahead))

    def for_best_mean(self, opening: int) -> TurnRules:
        """The turn that a `best_turn` player solves."""
        least = max(self.turn.min_bank, opening)
        return replace(self.turn, strategy="optimal", bank_at=0, bank_with_dice=0, min_bank=least, opening=opening)
