"""The whole game of 10,000, for two players."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dicesweep.common.arrays import Array
from dicesweep.language.rules.outputs import Output
from dicesweep.models.base import Check, Model
from dicesweep.models.builtin.ten_thousand import throw
from dicesweep.models.builtin.ten_thousand.race import refusals
from dicesweep.models.builtin.ten_thousand.race.play import wins
from dicesweep.models.builtin.ten_thousand.race.positions import prospects
from dicesweep.models.builtin.ten_thousand.race.rules import RACE_RULES, Rules
from dicesweep.models.builtin.ten_thousand.race.turns import LOSE, WIN
from dicesweep.models.builtin.ten_thousand.turn import POINTS, TURN_RULE, Turn
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.declarations import Parameter
from dicesweep.models.kinds import Choice, Whole
from dicesweep.solve.stack import Stack

_STRATEGY = Choice(("optimal", "best_turn", "threshold"))
_STYLES = {"optimal": "to win", "best_turn": "for the best mean", "threshold": "by rule of thumb"}
_YES_OR_NO = Choice(("false", "true"), {"no": "false", "off": "false", "yes": "true", "on": "true"})
_RULE_OF_THUMB = ("bank_at", "bank_with_dice")


class WholeGame(Model):
    game_title = throw.GAME_TITLE
    summary = "The race to 10,000 between two players, from any scores and any point of my turn."
    parameters = (
        Parameter("goal", Whole(1, POINTS.most), "10000", "goal", "The score to bank.", "a race to {}"),
        Parameter("my_score", POINTS, "0", "my score", "What I have banked. It is my turn.", "me on {}"),
        Parameter("their_score", POINTS, "0", "their score", "What the other player has banked. With `last_turn` it "
                  "may have reached the goal, and then this is my last turn.", "them on {}"),
        Parameter("last_turn", _YES_OR_NO, "false", "last turn",
                  "Once a player banks the goal, the other gets one turn, and must score more.",
                  {"false": "no last turn", "true": "a last turn"}),
        Parameter("opening", POINTS, "0", "points needed to open", "The least that a player with no score may bank. "
                  "Under `hot_dice: none`, using every die below it scores nothing.", "{} needed to open"),
        Parameter("first_move", Choice(("throw", "bank")), "throw", "my move",
                  "What I do now. Banking less than is allowed scores nothing.",
                  {"throw": "throwing now", "bank": "banking now"}),
        Parameter("strategy", _STRATEGY, "optimal", "my strategy",
                  "`optimal` has the best chance to win against the other's strategy. `best_turn` plays for the best "
                  "mean score, and `threshold` by `bank_at` and `bank_with_dice`. Those two bank as soon as that "
                  "reaches the goal, and in a last turn throw until they are ahead.",
                  {name: f"I play {style}" for name, style in _STYLES.items()}),
        Parameter("their_strategy", _STRATEGY, "optimal", "their strategy", "As `strategy`, for the other player.",
                  {name: f"they play {style}" for name, style in _STYLES.items()}),
        # Either player's strategy may use the rule of thumb's settings: see `unused`.
        *(replace(parameter, needs="") for parameter in Turn.parameters if parameter.name != "strategy"),
    )  # fmt: skip
    outputs = (
        Output("win", "chance", "a win", "I win the game."),
        Output("lose", "chance", "a loss", "The other player wins."),
    )

    def checks(self) -> list[Check]:
        return [
            *super().checks(),
            *throw.CHECKS,
            Check(("goal", "my_score", "their_score", "last_turn"), refusals.check_not_over),
            Check(RACE_RULES, lambda cell: refusals.check_ends(Rules.of(cell))),
            Check((*RACE_RULES, "my_score", "their_score"), _check_best_play_is_in_reach),
        ]

    def doubts(self, given: Mapping[str, Sequence[Any]]) -> list[str]:
        found = throw.doubt_the_hand(given)
        if not _has_rule_of_thumb(given):
            found += [
                f"`{name}` changes nothing until `strategy` or `their_strategy` is `threshold`."
                for name in _RULE_OF_THUMB
                if len(given.get(name, ())) > 1
            ]
        least = max(given.get("min_bank", [0]))
        if 0 in given.get("my_score", [0]):
            least = max(least, *given.get("opening", [0]))
        if "bank" in given.get("first_move", ()) and min(given.get("turn_total", [0])) < least:
            found.append(
                f"Banking less than {least:,} may not be allowed, and then `first_move: bank` ends the turn with "
                "nothing. To bank the points, raise `turn_total`."
            )
        return found

    def unused(self, given: Mapping[str, Sequence[Any]], wanted: Sequence[str]) -> set[str]:
        return set() if _has_rule_of_thumb(given) else set(_RULE_OF_THUMB)

    def solve(self, cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
        if fractions:  # both players may bust for ever, so the rule is endless
            yield dict.fromkeys(wanted, Stack.without_fractions(len(cells)))
            return
        chances = np.zeros((len(cells), 2))
        settings, setting_of_cell = cells.distinct(*RACE_RULES)
        for index, setting in enumerate(settings):
            alike = (setting_of_cell == index).nonzero()[0]
            with cells.blaming(setting):
                chances[alike] = _chances(Rules.of(setting), cells.take(alike))
        win, lose = chances[:, WIN], chances[:, LOSE]
        outputs = {"win": Stack.of_chances(win, lose), "lose": Stack.of_chances(lose, win)}
        yield {name: outputs[name] for name in wanted}

    def simulate(self, cell: Cell, trials: int, rng: np.random.Generator) -> Mapping[str, Array]:
        won = wins(cell, trials, rng)
        return {"win": won, "lose": ~won}

    def seconds(self, cell: Cell) -> tuple[float, float]:
        # A cell's own share is slight, and a further job would solve the whole race again.
        return 1e-3, 1e-7

    def rules(self) -> list[str]:
        return [
            "Two players take turns, and it is mine. The first to bank the goal wins. If there is a last turn, the "
            "other player then gets one more, and wins by scoring more.",
            TURN_RULE,
            throw.SCORING_RULE,
            "Playing to win gives the best chance against the other player's strategy. Playing for the best mean "
            "ignores the scores, as does the rule of thumb, which sets aside the best-scoring dice and banks at a "
            "fixed total or with few dice left. Both bank as soon as that reaches the goal, and in a last turn throw "
            "until they are ahead.",
        ]


def _has_rule_of_thumb(given: Mapping[str, Sequence[Any]]) -> bool:
    return "threshold" in (*given.get("strategy", ()), *given.get("their_strategy", ()))


def _check_best_play_is_in_reach(cell: Cell) -> None:
    """Other strategies can be simulated at any size, so they are refused only if they are to be solved."""
    rules = Rules.of(cell)
    if "optimal" in rules.strategies:
        refusals.check_size(rules, cell["my_score"], cell["their_score"])


def _chances(rules: Rules, cells: Cells) -> Array:
    """My chances to win and to lose, in cells that share their rules."""
    for scores in cells.distinct("my_score", "their_score")[0]:
        refusals.check_size(rules, scores["my_score"], scores["their_score"])
    found = prospects(rules, *map(cells.numbers, ("my_score", "their_score", "turn_total")))
    banks = cells.numbers("first_move", lambda move: move == "bank") == 1
    scores_it = cells.numbers("turn_total") >= rules.least_to_bank(cells.numbers("my_score"))
    banking = np.where(scores_it[:, None], found.banking, found.busting)
    return np.where(banks[:, None], banking, found.throwing[np.arange(len(cells)), cells.numbers("dice_in_hand")])
