"""Opposed rolls: the player's roll plus tokens against the opponent's, with damage by margin."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dicesweep import simulate
from dicesweep.common.arrays import Array, merge_rows, search_segments, segment_sums, starts_of, sums_between
from dicesweep.common.writing import counted
from dicesweep.language import tree
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import VALUES_AT_ONCE, Model
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.declarations import Follows, Parameter
from dicesweep.models.kinds import Bins, Choice, DiceText, Whole
from dicesweep.models.roll_checks import seconds_to_roll
from dicesweep.solve import rolls
from dicesweep.solve.distribution import Distribution
from dicesweep.solve.stack import Stack, if_it_has_fractions, no_fraction

_BINS = {"damage": "method", "support": "support_method"}


@lru_cache(maxsize=256)
def _lead(player: tree.Expression, opponent: tree.Expression, fractions: bool) -> Distribution:
    """The margin before tokens."""
    with if_it_has_fractions(fractions):
        return rolls.solve(player, fractions) + -rolls.solve(opponent, fractions)
    return no_fraction()


class Opposed(Model):
    game_title = "Opposed rolls"
    summary = "The margin is `player` + `tokens` − `opponent`. A win is worth damage or support by its margin."
    parameters = (
        Parameter("player", DiceText(), "2d6", "player's roll", "What the player rolls.", "player rolls {}"),
        Parameter("opponent", DiceText(), "2d6", "opponent's roll", "What the opponent rolls.", "against {}"),
        Parameter("tokens", Whole(-10**9, 10**9), "0", "tokens", "Added to the player's roll.",
                  lambda n, _: counted(n, "token")),
        Parameter("ties", Choice(("player", "opponent", "separate")), "player", "ties", "Who wins at a margin of 0.",
                  {"player": "ties to the player", "opponent": "ties to the opponent", "separate": "ties separate"}),
        Parameter("method", Bins(), ["0", "4", "8"], "damage method",
                  "The lowest margins worth 1, 2, 3, … damage.", "method {}"),
        Parameter("support_method", Bins(), ["0", "4", "8"], "support method", "The same for support.",
                  "support by method {}", Follows("method", "`method`")),
    )  # fmt: skip
    outputs = (
        Output("win", "chance", "a win", "The player wins."),
        Output("tie", "chance", "a tie", "A tie; 0 unless ties are separate.", needs="ties"),
        Output("lose", "chance", "a loss", "The player loses."),
        Output("margin", "number", "margin", "The player's total minus the opponent's."),
        Output("damage", "number", "attack damage", "A win's worth by `method`; anything else is worth 0."),
        Output("support", "number", "support", "A win's worth by `support_method`.", needs="support_method"),
    )

    def unused(self, given: Mapping[str, Sequence[Any]], wanted: Sequence[str]) -> set[str]:
        return {bins for name, bins in _BINS.items() if name not in wanted}

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        pairs, pair_of_cell = cells.distinct("player", "opponent")
        leads: dict[int, Distribution] = {}
        start = held = 0
        for stop, pair in enumerate(pair_of_cell.tolist(), 1):
            if pair not in leads:
                with cells.blaming(pairs[pair]):
                    leads[pair] = _lead(pairs[pair]["player"], pairs[pair]["opponent"], fractions)
            held += leads[pair].values.size
            if held > VALUES_AT_ONCE or stop == cells.count:
                order, lead_of_cell = np.unique(pair_of_cell[start:stop], return_inverse=True)
                stack = Stack.of([leads[pair] for pair in order.tolist()])
                yield _outputs(stack, lead_of_cell, cells.take(slice(start, stop)), wanted)
                leads, start, held = {}, stop, 0

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        mine = simulate.roll(cell["player"], trials, rng).astype(np.int64) + cell["tokens"]
        theirs = simulate.roll(cell["opponent"], trials, rng)
        level = mine == theirs
        win = (mine > theirs) | (level & (cell["ties"] == "player"))
        tie = level & (cell["ties"] == "separate")
        margin = mine - theirs
        worth = {name: win * sum(margin >= lowest for lowest in cell[bins]) for name, bins in _BINS.items()}
        return {"win": win, "tie": tie, "lose": ~(win | tie), "margin": margin, **worth}

    def seconds(self, cell: Cell) -> tuple[float, float]:
        return 3e-5, 3e-8 + seconds_to_roll([cell["player"], cell["opponent"]])

    def rules(self) -> list[str]:
        return [
            "The player and the opponent both roll, and the player adds their tokens. The higher total wins.",
            "A win deals 1 damage for each of its method's bins that the margin reaches. Support works the same way. "
            "A loss, or a tie that is counted separately, is worth nothing.",
        ]


def _outputs(leads: Stack, lead_of_cell: Array, cells: Cells, wanted: Sequence[str]) -> dict[str, Stack]:
    margins = _Margins(leads, lead_of_cell, cells)
    results = margins.chances()
    if "margin" in wanted:
        results["margin"] = margins.listed
    return {name: results[name] if name in results else margins.worth(_BINS[name]) for name in wanted}


class _Margins:
    """Each cell's margin, which is one of a few leads plus its tokens."""

    def __init__(self, leads: Stack, lead_of_cell: Array, cells: Cells) -> None:
        self.leads, self.lead_of_cell, self.cells = leads, lead_of_cell, cells
        self.tokens = cells.numbers("tokens")
        self.least_to_win = cells.numbers("ties", lambda ties: ties != "player")
        self.denominators = None if leads.denominators is None else leads.denominators[lead_of_cell]
        self.goes_lower, self.goes_higher = (is_open[lead_of_cell] for is_open in leads.open_ends())

    def chances(self) -> dict[str, Stack]:
        """A lead's values ascend, so its losses, ties and wins are three stretches of its rows."""
        leads, own = self.leads, self.lead_of_cell
        least = self.cells.numbers("ties", lambda ties: ties == "opponent"), self.least_to_win  # to tie, and to win
        firsts = [search_segments(leads.values, leads.sizes, own, margin - self.tokens) for margin in least]
        cuts = np.column_stack([starts_of(leads.sizes)[own], *firsts, leads.sizes.cumsum()[own]])
        lose, tie, win = sums_between(leads.weights, cuts).T
        is_listed = (np.diff(cuts) > 0).T  # even if it is too rare for a float
        return {
            "win": self._chance(win, tie + lose, is_listed[0] | is_listed[1] | self.goes_lower),
            "tie": self._chance(tie, win + lose, is_listed[0] | is_listed[2]),
            "lose": self._chance(lose, win + tie, is_listed[1] | is_listed[2] | self.goes_higher),
        }

    def _chance(self, yes: Array, no: Array, can_fail: Array) -> Stack:
        return replace(Stack.of_chances(yes, no, self.denominators), endless=can_fail & (no == 0))

    @cached_property
    def listed(self) -> Stack:
        stack = self.leads.take(self.lead_of_cell)
        return replace(stack, values=stack.values + self.tokens.repeat(stack.sizes))

    def worth(self, bins: str) -> Stack:
        """By one of the methods."""
        margins, cell = self.listed.values, self.listed.cell_of_row
        methods, method_of_cell = self.cells.distinct(bins)
        wins, worth = margins >= self.least_to_win[cell], np.zeros_like(margins)
        for index, method in enumerate(methods):
            rows = wins & (method_of_cell[cell] == index)
            worth[rows] = np.searchsorted(method[bins], margins[rows], side="right")
        rows, weights = merge_rows([cell, worth], self.listed.weights)
        sizes = np.bincount(cell[rows], minlength=len(self.cells))
        totals, most = segment_sums(worth[rows], sizes), self.cells.numbers(bins, len)
        could_differ = (self.goes_lower & (totals > 0)) | (self.goes_higher & (totals < most))
        return Stack(sizes, worth[rows], weights, self.denominators, endless=(sizes == 1) & could_differ)
