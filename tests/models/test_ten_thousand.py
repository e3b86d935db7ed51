"""Scoring tables, and the turn against brute force."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import pytest

from dicesweep import score_throw, sweep
from dicesweep.config.load import cell_from_python
from dicesweep.models.builtin.ten_thousand.advice import banking_thresholds
from dicesweep.models.builtin.ten_thousand.best_turn import TurnRules
from support import chances, close, metric, refusal

SMALL_TABLE = {1: 100, 2: 50, "aaa": "150 * a"}


@pytest.mark.parametrize(
    ("dice", "scoring", "points"),
    [
        ([1, 2, 3, 3, 3], "family", 400),
        ([5, 1, 3, 4, 2], "family", 1000),
        ([2, 2, 4, 4, 6], "family", 0),
        ([1, 1, 1, 4, 5], "family", 1050),
        ([5, 5, 5, 5], "family", 1000),
        ([1, 1, 1, 1, 1, 1], "family", 10100),
        ([1, 1, 1, 1], "farkle", 1000),
        ([2, 2, 2, 3, 3, 3], "farkle", 2500),
        ([2, 2, 3, 3, 4, 6], "zilch", 500),
        ([2, 3, 4], "zilch", 0),
        ([6] * 6, "zilch", 4800),
        ([1] * 10, "zilch", 128000),
        ([2, 2, 2, 2], {"aabb": 100}, 0),
        ([2, 2, 6, 6, 6], {"xxyyy": "10 × X"}, 20),
        ([1, 5], {"extends": "family", 5: 0}, 100),
        ([4, 4, 4], {"extends": "family", "zzz": 7}, 7),
    ],
)
def test_scores(dice, scoring, points):
    assert score_throw(dice, scoring) == points


def turn_by_hand(rules, total, horizon):
    """For 1, 2 and 3 dice in hand: the mean final score, and each score's chance.

    The game is three d4s under SMALL_TABLE, and every way to set dice aside is tried.
    """

    def points(kept):
        singles = sum({1: 100, 2: 50}[die] for die in kept) if max(kept) <= 2 else 0
        return max(singles, 150 * kept[0] if len(kept) == 3 and len(set(kept)) == 1 else 0)

    def moves(faces, total):
        sets = [
            (points(kept), size)
            for size in range(1, len(faces) + 1)
            for kept in combinations(faces, size)
            if points(kept)
        ]
        if sets and rules["strategy"] == "threshold":
            sets = [max(sets, key=lambda found: (found[0], -found[1]))]
        for gained, size in sets:
            left, now = len(faces) - size, total + gained
            stuck = (not left and rules["hot_dice"] == "none") or now >= horizon
            may_bank = now >= rules["min_bank"] and (left or rules["hot_dice"] == "optional")
            told_to = rules["strategy"] == "threshold" and (now >= 400 or left == 1)
            if stuck or (may_bank and (told_to or rules["strategy"] == "optimal")):
                yield now, 4, {now: Fraction(1)}
            if not stuck and not (may_bank and told_to):
                worth, scores = throw(left or 3, now)
                yield worth, left or 3, scores

    @cache
    def throw(dice, total):
        scores = Counter()
        for faces, ways in Counter(tuple(sorted(faces)) for faces in product((1, 2, 3, 4), repeat=dice)).items():
            best = max(moves(faces, total), key=lambda move: move[:2], default=(0, 0, {0: 1}))
            share = Fraction(ways, 4**dice)
            for score, chance in best[2].items():
                scores[score] += chance * share
        return sum(score * chance for score, chance in scores.items()), scores

    for later in range(horizon - 50 + total % 50, total, -50):  # from the top down, to keep the recursion shallow
        for left in (1, 2, 3):
            throw(left, later)
    return {dice: throw(dice, total) for dice in (1, 2, 3)}


@pytest.mark.parametrize("strategy", ["optimal", "threshold"])
@pytest.mark.parametrize("hot_dice", ["optional", "none"])
@pytest.mark.parametrize("min_bank", [0, 500])
def test_a_small_game_equals_brute_force(strategy, hot_dice, min_bank):
    rules = {"strategy": strategy, "hot_dice": hot_dice, "min_bank": min_bank}
    grid = rules | {
        "hand_size": 3,
        "die": "d4",
        "scoring": {"small": SMALL_TABLE},
        "bank_at": 400,
        "bank_with_dice": 1,
    }
    grid |= {"dice_in_hand": [1, 3], "turn_total": [0, 125]}
    tables = sweep({"model": "ten_thousand_turn", "grid": grid, "fractions": True}, trials=5000)
    by_hand = {total: turn_by_hand(rules, total, horizon=6000) for total in (0, 125)}
    for dice, total in product([1, 3], by_hand):
        worth, scores = by_hand[total][dice]
        cell = {"dice_in_hand": dice, "turn_total": total}
        assert {score: Fraction(text) for score, text in chances(tables, "score", "fraction", **cell).items()} == scores
        assert metric(tables, "net_score", **cell) == close(worth - total)


@pytest.mark.parametrize(
    ("hot_dice", "expected"), [("optional", [200, 200, 400, 1000, 3450]), ("none", [50, 150, 350, 950, 3450])]
)
def test_banking_thresholds(hot_dice, expected):
    game = TurnRules.of(cell_from_python("ten_thousand_turn", hot_dice=hot_dice))
    assert list(banking_thresholds(game).values()) == expected


def test_forced_hot_dice_and_rules_of_thumb():
    grid = [{"hot_dice": "forced"}, {"strategy": "threshold"}]
    tables = sweep({"model": "ten_thousand_turn", "grid": grid, "fractions": True}, trials=20_000)
    assert metric(tables, "score", hot_dice="forced") == pytest.approx(351.69350118873, rel=1e-12)
    assert metric(tables, "score", strategy="threshold") == pytest.approx(286.29201915509, rel=1e-12)
    assert tables.summary["fraction"].isna().tolist() == [True] * 3 + [False] * 3


def test_the_horizon_widens_to_where_six_dice_still_throw():
    grid = {"hand_size": 6, "scoring": "farkle", "turn_total": [14_500, 1_000_000]}
    tables = sweep({"model": "ten_thousand_turn", "grid": grid, "outputs": ["net_score"]})
    assert metric(tables, "net_score", turn_total=14_500) > 0 > metric(tables, "net_score", turn_total=1_000_000)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("{scoring: {all: {a: 50}}}", "no bound"),
        ("{die: 'd{1,5}'}", "no bound"),
        ("{scoring: {all: {a: 50}}, hot_dice: forced, strategy: threshold}", "cannot end"),
        ("{dice_in_hand: 6, hand_size: 5}", "dice_in_hand=6, hand_size=5"),
        ("{hand_size: 11}", "limit of 10"),
        ("{die: d8}", "faces in 1..6"),
        ("{scoring: {1: 100}}", "needs a label"),
        ("{scoring: {extends: family}}", "needs a label"),
        ("{scoring: {mine: {777: 100}}}", "faces 1 to 6"),
        ("{scoring: {mine: {aaa: 100 * b}}}", "letter b"),
        ("{scoring: {mine: {aaa: 100, bbb: 200}}}", "repeats"),
        ("{scoring: {mine: {extend: family}}}", "'extends'"),
        ("{scoring: {mine: {extends: family, run: 1500}}}", "is a word"),
        ("{scoring: {mine: {extends: family, none: 500}}}", "`nothing`"),
        ("{scoring: farkel}", "'farkle'"),
    ],
)
def test_refusals(grid, cause):
    assert cause in refusal(f"{{model: ten_thousand_turn, grid: {grid}}}")


def test_a_turn_with_no_risk_is_fine_if_it_must_end():
    grid = {"scoring": {"all": {"a": 50}}, "hot_dice": "none"}
    assert chances(sweep({"model": "ten_thousand_turn", "grid": grid}, trials=100), "score") == {250: close(1)}
