"""What every model must satisfy, and the built-in games against brute force."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicesweep import sweep
from dicesweep.models import MODEL_NAMES
from support import chances, close, from_yaml, metric, refusal, rows

SAMPLES = {
    "death_saves": """
        grid: {saves: [1, 3, 6], rule: [original, advantage, disadvantage], status: 0..2, reason: [success, fail],
               bonus: [0, d4], natural_20_successes: [2, instant]}""",
    "ten_thousand": "grid: {dice_in_hand: [1, 5, 6, 8], scoring: [family, zilch], die: [d6, 'd{1,1,2,5}']}",
    "ten_thousand_turn": """
        grid: {turn_total: [0, 325], dice_in_hand: [2, 5], hot_dice: [none, optional], strategy: [optimal, threshold],
               min_bank: 350, bank_with_dice: 1}""",
    "ten_thousand_game": """
        grid: {my_score: [9625, 9800], their_score: 9700, turn_total: 100, dice_in_hand: 2, first_move: [throw, bank],
               their_strategy: [optimal, best_turn, threshold]}""",
    "opposed": "grid: {tokens: -2..2, player: [2d6, 3d6kh2], ties: [player, opponent, separate], method: {A: [-1, 3]}}",
    "swap": "grid: {dice_each: 1..3, sides: [1, 4], strategy: [one_die, two_dice, split_by_rank, split_best]}",
    "single_roll": """
        grid: {n: 0..4, die: [d6, (n)d4]}
        let: {hand: (n)d6}
        measure: {hits: count(hand >= 5), best: 'max(die, highest(hand))', both: hits and best > 5}""",
    "chain": """
        grid: {goal: 1..4, attack: [d4, 2d2]}
        start: {hits: d2 - 1, turns: 0}
        step: {hits: hits + attack / 2, turns: turns + 1}
        until: {won: hits >= goal, late: turns == 3}
        measure: {loot: hits + d2, quick: turns < 2}""",
}


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_every_model_keeps_the_contract(model):
    study = from_yaml(SAMPLES[model]) | {"model": model, "fractions": True}
    summary, distribution = sweep(study, trials=3000)  # raises if the simulation disagrees
    axes = list(study["grid"])

    whole = distribution[~distribution["variable"].str.endswith("_round")]
    assert np.allclose(whole.groupby([*axes, "variable"])["exact"].sum(), 1, rtol=1e-13, atol=0)
    assert (whole.groupby([*axes, "variable"])["observed"].sum() == 3000).all()

    for table in (summary, distribution):
        if model == "ten_thousand_game":  # endless under any rules
            assert table["fraction"].isna().all()
            continue
        assert np.allclose(table["exact"], [float(Fraction(text)) for text in table["fraction"]], rtol=1e-12, atol=0)

    first, last = axes[0], summary[axes[0]].iloc[-1]
    part = sweep(study | {"grid": study["grid"] | {first: last}}, trials=3000)
    for alone, together in zip(part, (summary, distribution), strict=True):
        pd.testing.assert_frame_equal(alone, rows(together, **{first: last}).reset_index(drop=True), check_exact=True)


def death_saves_by_hand(saves, fails, rule, status, reason, roll_time, dc, twenty, one, start):
    """(ending, rounds) -> chance, from every sequence of rolls."""

    @cache
    def kept(applies):
        pick = max if rule == "advantage" else min
        dice = roll_time if applies and rule != "original" else 1
        return {
            face: Fraction(n, 20**dice) for face, n in Counter(map(pick, product(range(1, 21), repeat=dice))).items()
        }

    @cache
    def play(won, lost):
        ends = Counter()
        for face, chance in kept((lost if reason == "fail" else won) >= status).items():
            up = (saves if twenty == "instant" else twenty) if face == 20 else int(face != 1 and face >= dc)
            down = one if face == 1 else int(face != 20 and face < dc)
            if lost + down >= fails or won + up >= saves:
                ends["dead" if down else "awake" if face == 20 else "stable", 1] += chance
            else:
                for (ending, rounds), further in play(won + up, lost + down).items():
                    ends[ending, rounds + 1] += chance * further
        return ends

    return play(*start)


@given(
    saves=st.integers(1, 5),
    fails=st.integers(1, 5),
    rule=st.sampled_from(["original", "advantage", "disadvantage"]),
    status=st.integers(0, 4),
    reason=st.sampled_from(["success", "fail"]),
    roll_time=st.integers(1, 2),
    dc=st.sampled_from([-3, 10, 15, 25]),
    twenty=st.sampled_from([1, 3, "instant"]),
    one=st.integers(1, 3),
    start=st.tuples(st.integers(0, 2), st.integers(0, 2)),
)
def test_death_saves_equal_brute_force(saves, fails, rule, status, reason, roll_time, dc, twenty, one, start):
    start = min(start[0], saves - 1), min(start[1], fails - 1)
    ends = death_saves_by_hand(saves, fails, rule, status, reason, roll_time, dc, twenty, one, start)
    grid = {"saves": saves, "fails": fails, "rule": rule, "status": status, "reason": reason, "roll_time": roll_time}
    grid |= {"dc": dc, "natural_20_successes": twenty, "natural_1_fails": one}
    grid |= {"start_successes": start[0], "start_fails": start[1]}
    tables = sweep({"model": "death_saves", "grid": grid, "fractions": True}, trials=500)
    for ending in ("dead", "stable", "awake"):
        expected = sum(chance for (how, _), chance in ends.items() if how == ending)
        assert Fraction(metric(tables, ending, "fraction")) == expected
        assert metric(tables, ending) == close(expected)
    assert metric(tables, "rounds") == close(sum(rounds * chance for (_, rounds), chance in ends.items()))
    assert chances(tables, "dead_round") == close({rounds: p for (how, rounds), p in ends.items() if how == "dead"})


@pytest.mark.parametrize(
    ("grid", "survive"),
    [
        ({}, "4761/8000"),
        ({"rule": "advantage", "status": 1}, "3508859/4000000"),
        ({"bonus": "d4"}, "1575069/2048000"),
        ({"die": "d20ro1"}, "4344166869/6400000000"),
        ({"saves": 5}, "2019177/3200000"),
        ({"saves": 1, "natural_1_fails": 0}, "11/19"),
        ({"saves": 1, "natural_20_successes": 0}, "10/19"),
    ],
)
def test_known_chances_to_survive(grid, survive):
    assert metric(sweep({"model": "death_saves", "grid": grid}, trials=5000), "survive") == close(survive)


def test_saves_with_idle_rolls_are_endless_so_have_no_fraction():
    tables = sweep({"model": "death_saves", "grid": {"saves": 1, "natural_1_fails": [0, 2]}, "fractions": True})
    assert rows(tables.summary, natural_1_fails=0)["fraction"].isna().all()
    assert metric(tables, "survive", "fraction", natural_1_fails=2) == "11/20"
    assert metric(tables, "rounds", natural_1_fails=0) == close("20/19")


def test_a_rare_death_keeps_its_accuracy():
    tables = sweep({"model": "death_saves", "grid": {"saves": 1, "rule": "advantage", "roll_time": 200}})
    assert metric(tables, "dead") == close(Fraction(9, 20) ** 200)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("{saves: 0}", "the least is 1"),
        ("{saves: 1..3, start_fails: 2}", "start_fails is 2 and fails is 1"),
        ("{start_successes: 0..3}", "start_successes=3"),
        ("{die: 1, natural_1_fails: 0}", "cannot end"),
        ("{saves: 1..1000, dc: 1..2, start_successes: [0, 0, 1], fails: 2}", "start_successes is 1 and saves is 1"),
        ("{bonus: d4 + level}", "unknown name 'level'"),
    ],
)
def test_impossible_saves_are_refused(grid, cause):
    assert cause in refusal(f"{{model: death_saves, grid: {grid}}}")


@pytest.mark.parametrize("ties", ["player", "opponent", "separate"])
def test_opposed_rolls_equal_brute_force(ties):
    found = {name: Counter() for name in ("win", "tie", "lose", "margin", "damage", "support")}
    for *mine, a, b in product(range(1, 5), repeat=5):
        margin = sum(sorted(mine)[1:]) - 1 - a - b
        win, tie = margin > 0 or (margin == 0 and ties == "player"), margin == 0 and ties == "separate"
        worth = [win * sum(margin >= low for low in bins) for bins in ([0, 2, 4], [-2, 3])]
        for name, value in zip(found, [win, tie, not (win or tie), margin, *worth], strict=True):
            found[name][value] += Fraction(1, 4**5)
    grid = {"player": "3d4kh2", "opponent": "2d4", "tokens": -1, "ties": ties}
    tables = sweep({"model": "opposed", "grid": grid | {"method": {"A": [0, 2, 4]}, "support_method": {"B": [-2, 3]}}})
    for name, counts in found.items():
        assert metric(tables, name) == close(sum(value * chance for value, chance in counts.items()))
    assert chances(tables, "support") == close(dict(found["support"]))


@pytest.mark.parametrize("strategy", ["one_die", "two_dice", "split_by_rank", "split_best"])
@pytest.mark.parametrize(("dice", "sides"), [(1, 5), (2, 4), (3, 3)])
def test_swaps_equal_brute_force(strategy, dice, sides):
    found = Counter(), Counter()
    hands = [sorted(hand, reverse=True) for hand in product(range(1, sides + 1), repeat=dice)]
    for mine, a, b in product(hands, repeat=3):
        high, second = [*mine, 0][:2]
        if strategy.startswith("split"):
            a, b = max(a, b), min(a, b)
            ways = [(max(0, x - a[-1]), max(0, y - b[-1])) for x, y in ((high, second), (second, high))]
            gains = max(ways, key=sum) if strategy == "split_best" else ways[0]
        else:
            offered = mine[: 1 + (strategy == "two_dice")]
            gains = sum(sorted(a + offered)[-dice:]) - sum(a), 0
        for counts, gain in zip(found, gains, strict=True):
            counts[gain] += Fraction(1, len(hands) ** 3)
    tables = sweep({"model": "swap", "grid": {"strategy": strategy, "dice_each": dice, "sides": sides}})
    assert (chances(tables, "gain_a"), chances(tables, "gain_b")) == tuple(close(dict(counts)) for counts in found)
