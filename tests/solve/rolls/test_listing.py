"""Rules in which one answer about a hand frames the next question, against a count of every hand."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

import naive
from dicesweep import sweep
from dicesweep.common import limits
from dicesweep.solve.rolls import runner
from language.naive_comparison import assert_same_results
from support import close, metric, refusal

# A hand is ranked by its three largest sets, of which the higher number goes first. Three of a suit beat all that.
SHOWDOWN = {
    "lead(p)": "highest(each(f for f in faces(p) if count(p == f) == matches(p)))",
    "rest(p)": "each(x for x in p if x != lead(p))",
    "worth(p)": "10 * matches(p) + lead(p)",
    "plain(p)": "10000 * worth(p) + 100 * worth(rest(p)) + worth(rest(rest(p)))",
    "suited(p)": "1000000 + highest(p) if size(p) >= 3 else 0",
}


def rank(cards):
    sets = sorted(((size, number) for number, size in Counter(number for number, _ in cards).items()), reverse=True)
    plain = sum(scale * (10 * size + number) for scale, (size, number) in zip((10000, 100, 1), sets, strict=False))
    suits = ([number for number, suit in cards if suit == own] for own in ("sun", "moon", "star"))
    return max([plain, *(1000000 + max(numbers) for numbers in suits if len(numbers) >= 3)])


def test_a_showdown_on_a_shared_board():
    study = {
        "model": "single_roll",
        "fractions": True,
        "grid": {"dealt": [3, 4]},
        "decks": {"cards": ["1..5 with sun", "2..6 with moon", "1..6 with star"]},
        "define": SHOWDOWN,
        "let": {
            "board": "draw(dealt, cards)",
            "suns": "only(board.sun)",
            "moons": "only(board.moon)",
            "stars": "only(board.star)",
            "mine": "max(plain(pool(board, 6)), suited(pool(suns, 6)), suited(moons), suited(stars))",
            "theirs": "max(plain(pool(board, 1)), suited(suns), suited(pool(moons, 1)), suited(stars))",
        },
        "measure": {"win": "mine > theirs", "tie": "mine == theirs and board.star > 0"},
    }
    tables = sweep(study)
    deck = [card for card in product(range(1, 7), ("sun", "moon", "star")) if card not in ((6, "sun"), (1, "moon"))]
    for dealt in (3, 4):
        boards = list(combinations(deck, dealt))
        leads = [rank([*board, (6, "sun")]) - rank([*board, (1, "moon")]) for board in boards]
        wins = sum(lead > 0 for lead in leads)
        ties = sum(
            not lead and any("star" in card for card in board) for lead, board in zip(leads, boards, strict=True)
        )
        assert Fraction(metric(tables, "win", "fraction", dealt=dealt)) == Fraction(wins, len(boards))
        assert Fraction(metric(tables, "tie", "fraction", dealt=dealt)) == Fraction(ties, len(boards))


def test_the_best_set_or_straight_of_eight_d10():
    sets = [f"{face} * count(p == {face})" for face in range(1, 11)]
    straights = [f"straight(p, {low}) if gap(p, {low}) >= {low + 3} else 0" for low in range(1, 9)]
    study = {
        "model": "single_roll",
        "define": {
            "gap(p, low)": "lowest(only(without(pool(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), p) >= low))",
            "straight(p, low)": "only(low <= faces(p) < gap(p, low))",
        },
        "let": {"p": "8d10"},
        "measure": {"score": f"max({', '.join(sets + straights)})"},
    }
    assert metric(sweep(study), "score") == close("540842039/25000000")


PEELED = {"a": "highest(p)", "b": "highest(only(p < a))", "c": "highest(only(p < b))", "e": "count(p < c)"}


@pytest.mark.parametrize(
    ("let", "measure"),
    [
        ({"p": "4d4"}, "a + 2 * b + 3 * c + 5 * e"),
        ({"p": "(d3)d4"}, "d(1 + e + 0) + c * d2"),
        ({"p": "pool(2d3, d{1 hit, 2, 4 hit}, d2 + 1)"}, "only(p.hit) * e + c"),
        ({"p": "each(x + d2 for x in 3d3)"}, "repeat(e + 1, c + d2) + 6 / a"),
        ({"p": "3d4"}, "matches(reroll(p >= b)) + e"),
        ({"p": "3d3", "q": "2d3"}, "beats(only(p > e), q) + count(q == b) + count(p == highest(q))"),
        ({"p": "draw(3, deck)"}, "highest(draw(e + (c > 1), deck)) + left(deck).hit"),
    ],
)
def test_listed_hands_beside_other_dice(let, measure):
    study = {"model": "single_roll", "fractions": True, "let": let | PEELED, "measure": {"m": measure}}
    if "deck" in measure:
        study["decks"] = {"deck": ["1..4 with hit", "2..3"]}
    assert_same_results(study, sweep(study), naive.solve(study))


def test_a_fault_in_one_rare_hand_is_still_found():
    let = {"p": "4d4"} | PEELED
    assert "divide by zero" in refusal({"model": "single_roll", "let": let, "measure": {"m": "1 / (1 - e)"}})


FOURTH_HIGHEST = "highest(only(p < highest(only(p < highest(only(p < highest(p)))))))"


def test_answers_are_guessed_where_the_hands_are_too_many(monkeypatch):
    study = {"model": "single_roll", "let": {"p": "30d5"}, "measure": {"m": f"{FOURTH_HIGHEST} == 2"}}
    monkeypatch.setattr(limits, "OUTCOMES", 10_000)  # of 46,376 hands
    none_of_the_top_four_missing = sum(sign * Fraction(5 - k, 5) ** 30 for k, sign in enumerate((1, -4, 6, -4, 1)))
    assert metric(sweep(study), "m") == close(none_of_the_top_four_missing)


def test_hands_are_listed_where_the_guesses_are_too_many(monkeypatch):
    study = {"model": "single_roll", "let": {"p": "4d9"}, "measure": {"m": FOURTH_HIGHEST}}
    monkeypatch.setattr(runner, "_FEW_GUESSES", 3)
    monkeypatch.setattr(limits, "SOLVE_SECONDS", 0.03)
    total = sum(min(hand) for hand in product(range(1, 10), repeat=4) if len(set(hand)) == 4)
    assert metric(sweep(study), "m") == close(Fraction(total, 9**4))


def test_a_rule_that_fits_neither_way_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "OUTCOMES", 10_000)
    message = refusal({"model": "single_roll", "let": {"p": "20d20"}, "measure": {"m": FOURTH_HIGHEST}})
    assert all(words in message for words in ("too large to solve", "10,000", "solve: false"))
