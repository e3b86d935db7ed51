"""`dicesweep advise`: what to do next in a turn of 10,000."""

import math
import re
from typing import Any

from dicesweep.cli.terminal import print_table
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.writing import amount, counted, percent
from dicesweep.config.load import cell_from_python
from dicesweep.config.source.document import read_text
from dicesweep.models.builtin.ten_thousand.advice import Move, banking_thresholds, moves_by_mean
from dicesweep.models.builtin.ten_thousand.best_turn import TurnRules, policy_for
from dicesweep.models.builtin.ten_thousand.race import advice as race
from dicesweep.models.builtin.ten_thousand.race.rules import Rules
from dicesweep.models.cells import Cell
from dicesweep.models.kinds import Typed

# The options that only a race has, and the parameters that they set.
_RACE_OPTIONS = {
    "me": "my_score",
    "them": "their_score",
    "goal": "goal",
    "last_turn": "last_turn",
    "opening": "opening",
    "their_strategy": "their_strategy",
}


def show_advice(words: list[str], options: dict[str, Any]) -> None:
    typed = " ".join(words)
    if not re.fullmatch(r"[1-6 ,]*", typed):
        raise ConfigError(f"{quote(typed)} is not a throw. Give the faces, from 1 to 6: dicesweep advise 1 5 3 3 2")
    faces = [int(face) for face in typed if face.isdigit()]
    if ":" in options.get("scoring", ""):
        options["scoring"] = {"own": _own_table(options["scoring"].strip())}
    if faces and options.setdefault("dice_in_hand", str(len(faces))) != str(len(faces)):
        raise ConfigError(f"the throw has {counted(len(faces), 'die', 'dice')}, so leave out --dice-in-hand.")
    if racing := not options.keys().isdisjoint(_RACE_OPTIONS):
        options = {_RACE_OPTIONS.get(name, name): value for name, value in options.items()}
    cell = cell_from_python("ten_thousand_game" if racing else "ten_thousand_turn", **options)
    if faces:
        (_show_moves_to_win if racing else _show_moves_by_mean)(cell, faces)
    else:
        (_show_when_to_bank_to_win if racing else _show_thresholds)(cell)
    if "hand_size" not in options and cell["hand_size"] < 6 and cell["scoring"].is_for_six_dice:
        print("This is for a game of 5 dice. For the usual 6, add --hand-size 6.")
    if not racing:
        print("This ignores the race. For the best chance to win, add the scores: --me 9000 --them 9500.")


def _own_table(typed: str) -> Typed:
    """The braces around it may be left out, but not just one of them."""
    if typed.count("{") != typed.count("}"):
        raise ConfigError(f"--scoring: the braces of {quote(typed)} do not pair up. Write it like '{{1: 100, 5: 50}}'.")
    return read_text(typed if typed.startswith("{") else f"{{{typed}}}")


def _show_moves(cell: Cell, rated: list[tuple[Move, str]], rating: str, opening: int = 0) -> None:
    """A turn that ends below the `opening` scores nothing."""
    if not rated:
        lost = f", and the {cell['turn_total']:,} points at stake are lost" if cell["turn_total"] else ""
        print(f"Nothing scores: this throw is a bust{lost}.")
        return
    rows = [
        (" ".join(map(str, move.kept)), _in_words(move, opening), f"{move.total:,}", worth) for move, worth in rated
    ]
    print_table(["set aside", "then", "turn total", rating], rows, left=[0, 1])


def _in_words(move: Move, opening: int) -> str:
    if move.dice:
        return f"throw {counted(move.dice, 'die', 'dice')}"
    return "bank" if move.total >= opening else "score nothing"


def _show_moves_by_mean(cell: Cell, faces: list[int]) -> None:
    rated = moves_by_mean(TurnRules.of(cell), faces, cell["turn_total"])
    _show_moves(cell, [(move, f"{mean:,.1f}") for move, mean in rated], "expected score")


def _show_thresholds(cell: Cell) -> None:
    game, total, dice = TurnRules.of(cell), cell["turn_total"], cell["dice_in_hand"]
    rows = [(str(left), "never" if at is None else f"{at:,}") for left, at in banking_thresholds(game).items()]
    print_table(["dice left", "bank from"], rows)
    policy = policy_for(game, total)
    worth = amount(float(policy.throwing[policy.row(total), dice]))
    print(f"\nThrowing {counted(dice, 'die', 'dice')} with {total:,} at stake scores {worth} on average.")


def _chance_to_win(win: float, lose: float) -> str:
    return percent(min(win, math.nextafter(1, 0)) if lose else 1)


def _show_moves_to_win(cell: Cell, faces: list[int]) -> None:
    rules, mine = Rules.of(cell), cell["my_score"]
    rated = race.ranked_moves(rules, mine, cell["their_score"], faces, cell["turn_total"])
    chances = [(move, _chance_to_win(win, lose)) for move, win, lose in rated]
    _show_moves(cell, chances, "chance to win", int(rules.opening_at(mine)))


def _show_when_to_bank_to_win(cell: Cell) -> None:
    rules, total, dice = Rules.of(cell), cell["turn_total"], cell["dice_in_hand"]
    scores = cell["my_score"], cell["their_score"]
    rows = [
        (str(left), ", ".join(_span_in_words(*span) for span in spans) or "never")
        for left, spans in race.banking_spans(rules, *scores).items()
    ]
    print_table(["dice left", "bank at"], rows, left=[1])
    now = race.prospects_at(rules, *scores, [total])
    throwing = _chance_to_win(*now.throwing[0, dice])
    print(f"\nThrowing {counted(dice, 'die', 'dice')} with {total:,} at stake wins {throwing} of games.")
    if total >= rules.least_to_bank(cell["my_score"]):
        print(f"Banking wins {_chance_to_win(*now.banking[0])}.")


def _span_in_words(first: int, last: int | None) -> str:
    if last is None:
        return f"{first:,} or more"
    return f"{first:,}" if first == last else f"{first:,} to {last:,}"
