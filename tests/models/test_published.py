"""Figures that others have published. Simulated ones must lie within sampling error of our exact values."""

import math

import pytest
from scipy.stats import binomtest

from dicesweep import sweep
from support import chances, metric, rows

MILLION = 1_000_000


def assert_sampled_from(published, exact, trials=MILLION):
    """`published` maps each value to its share of the trials."""
    assert published.keys() == {value for value, chance in exact.items() if chance}
    for value, share in published.items():
        assert binomtest(round(share * trials), trials, exact[value]).pvalue > 1e-4, value


def test_death_saves():
    tables = sweep({"model": "death_saves"})
    assert round(100 * metric(tables, "survive"), 1) == 59.5
    assert binomtest(606, 1000, metric(tables, "survive")).pvalue > 0.05
    assert metric(tables, "survive", "exact_sd") == pytest.approx(0.4888793, abs=0.005)
    assert max(chances(tables, "rounds")) == 5


@pytest.mark.parametrize(
    ("dice", "counts"),
    [
        (3, {0: 2709, 50: 2169, 100: 2868, 150: 1107, 200: 780, 250: 150, 300: 34, 400: 57, 500: 49, 600: 45,
             1000: 32}),
        (4, {0: 1588, 50: 1824, 100: 2559, 150: 1514, 200: 1200, 250: 390, 300: 175, 350: 32, 400: 129, 450: 35,
             500: 155, 600: 119, 650: 39, 700: 40, 800: 10, 1000: 147, 1050: 26, 1200: 8, 5000: 10}),
    ],
)  # fmt: skip
def test_ten_thousand_scores(dice, counts):
    exact = chances(sweep({"model": "ten_thousand", "grid": {"dice_in_hand": dice}}), "score")
    assert_sampled_from({score: count / 10_000 for score, count in counts.items()}, exact, 10_000)


def test_two_d6():
    half = [0.0277778, 0.0555556, 0.0833333, 0.1111111, 0.1388889]
    exact = chances(sweep({"model": "single_roll", "grid": {"dice": "2d6"}}), "total")
    assert exact == pytest.approx(dict(enumerate([*half, 0.1666667, *half[::-1]], 2)), abs=5e-8)


def test_tokens():
    wins = [
        0.159042,
        0.238787,
        0.334674,
        0.442592,
        0.556686,
        0.663157,
        0.761030,
        0.840639,
        0.902402,
        0.945730,
        0.972859,
    ]
    tables = sweep({"model": "opposed", "grid": {"tokens": "-4..6"}})
    for tokens, share in enumerate(wins, -4):
        exact = {name: metric(tables, name, tokens=tokens) for name in ("win", "lose")}
        assert_sampled_from({"win": share, "lose": 1 - share}, exact)


@pytest.mark.parametrize(
    ("bins", "tokens", "shares"),
    [
        ([0, 4, 8], 0, [0.444615, 0.396661, 0.147118, 0.011606]),
        ([0, 5, 9], 0, [0.444615, 0.458235, 0.093237, 0.003913]),
        ([0, 6, 10], 0, [0.444615, 0.501419, 0.053138, 0.000828]),
        ([0, 7, 11], 1, [0.336523, 0.609511, 0.053138, 0.000828]),
        ([0, 8, 12], 2, [0.240203, 0.705831, 0.053138, 0.000828]),
    ],
)
def test_damage_methods(bins, tokens, shares):
    tables = sweep({"model": "opposed", "grid": {"method": {"it": bins}, "tokens": tokens}})
    assert_sampled_from(dict(enumerate(shares)), chances(tables, "damage"))


@pytest.mark.parametrize(
    ("strategy", "variable", "shares"),
    [
        ("one_die", "gain", [0.2323565, 0.1581201, 0.1820379, 0.1814126, 0.1526772, 0.0933957]),
        ("two_dice", "gain", [0.2320903, 0.1544297, 0.1706400, 0.1634793, 0.1357969, 0.0894907, 0.0270559, 0.0154266,
                              0.0077282, 0.0031049, 0.0007575]),
        ("split_by_rank", "gain_a", [0.321662, 0.178187, 0.179299, 0.154155, 0.110025, 0.056672]),
        ("split_by_rank", "gain_b", [0.522937, 0.194459, 0.139182, 0.088096, 0.043477, 0.011849]),
    ],
)  # fmt: skip
def test_yellow_dice(strategy, variable, shares):
    tables = sweep({"model": "swap", "grid": {"strategy": strategy}})
    assert_sampled_from(dict(enumerate(shares)), chances(tables, variable))


@pytest.mark.parametrize(
    ("grid", "score", "bust"),
    [
        ({"hand_size": 6, "min_bank": 300, "scoring": "zilch"}, 623.0174889748, 0.1933260951421),
        ({"hand_size": 6, "scoring": "farkle"}, 542.0632439993, 0.1980012221830),
        (
            {"hand_size": 6, "scoring": {"minimal": {1: 100, 5: 50, 111: 1000, "aaa": "100 * a"}}},
            446.5714403437,
            0.2059639399701,
        ),
        ({}, 351.88031048484, 0.28933047897897),
    ],
)
def test_best_turns(grid, score, bust):
    tables = sweep({"model": "ten_thousand_turn", "grid": grid}, trials=20_000)
    assert math.isclose(metric(tables, "score"), score, rel_tol=1e-11)
    assert math.isclose(metric(tables, "bust"), bust, rel_tol=1e-11)


def test_busts_with_three_pairs_scoring():
    grid = {"dice_in_hand": "1..6", "scoring": {"pairs": {"extends": "family", "aabbcc": 1500}}}
    busts = rows(sweep({"model": "ten_thousand", "grid": grid, "fractions": True}).summary, metric="bust")
    assert list(busts["fraction"]) == ["2/3", "4/9", "5/18", "17/108", "25/324", "5/216"]
