"""A single roll is solved for many cells at once. No cell's result may depend on the others."""

import operator
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest

from dicesweep import sweep
from support import close, metric, refusal, rows

GRID = {"n": [0, 1, 3, 4], "t": [2, 5], "m": [-1, 2], "weapon": ["d8", 3]}
LET = {
    "natural": "d20",
    "p": "(n)d6",
    "attack": "2d6 + weapon if natural == 20 else weapon + m if natural >= 2 * t else 0",
}
MEASURES = [
    "count(p >= t) >= m",
    "repeat(n, attack)",
    "(3d6 > 3 * t + m) + 2 * (n <= 2d4 - t) + 4 * (d20 < 5 * n + 1) + 8 * (t >= (n)d6!)",
    "(n)d20 + m - (t)d30 + repeat(2, (10 * t)d4)",
    "highest(pool(d6 + m, d8 + t, p), 2)",
    "each(x + m if x < t else d4 for x in p)",
    "matches(reroll(p < t, 2)) + count(p == highest(p))",
    "count(reroll(p < t, 1 + m) >= t)",
    "count(p >= t) - count(p == 1)",
    "beats(p, (t)d4) + 10 * highest(without(p, (8 * t - 15)d2))",
    "run(p) + each(x * x for x in sets(p))",
    "repeat(3, (n)d6!) if m > 0 else d6",
    "draw(n, bag) + draw(1, bag).skull",
    "attack given attack > t",
]


def study(measure, grid):
    decks = {"bag": {"1..3": "t", "skull": 2}}
    return {
        "model": "single_roll",
        "grid": grid,
        "decks": decks,
        "let": LET,
        "measure": {"x": measure},
        "fractions": True,
    }


@pytest.mark.parametrize("measure", MEASURES)
def test_each_cell_has_the_same_bits_alone_and_in_a_batch(measure):
    together = sweep(study(measure, GRID), trials=50)
    for values in list(product(*GRID.values()))[::3]:
        cell = dict(zip(GRID, values, strict=True))
        alone = sweep(study(measure, cell), trials=50)
        for own, shared in zip(alone, together, strict=True):
            shared = rows(shared, **cell | {"weapon": str(cell["weapon"])}).reset_index(drop=True)
            pd.testing.assert_frame_equal(own.iloc[:, len(GRID) :], shared.iloc[:, len(GRID) :], check_exact=True)


@pytest.mark.parametrize(
    "measure",
    [
        "count(reroll(p < 3, 2) >= 3)",
        "count(p >= 3) - count(p == 1)",
        "matches(p) + highest(p)",
        "beats(p, 3d4) + 10 * beats(N_DICE, p)",
        "highest(without(p, 2d4), 2)",
    ],
)
def test_pools_of_many_sizes_dealt_together_give_what_each_size_written_out_gives(measure):
    def fractions(dice, grid):
        rule = {"let": {"p": dice}, "measure": {"x": measure.replace("N_DICE", dice)}, "fractions": True}
        return sweep({"model": "single_roll", **grid, **rule}).distribution["fraction"].tolist()

    sizes = [0, 1, 2, 5, 7, 25]
    apart = [fraction for size in sizes for fraction in fractions(f"{size}d{{1:2, 3}}", {})]
    assert fractions("(n)d{1:2, 3}", {"grid": {"n": sizes}}) == apart


@pytest.mark.parametrize("symbol", ["<", "<=", ">", ">="])
@pytest.mark.parametrize("form", ["(n)d{{-2, 1, 5}} {} target", "target {} (n)d{{-2, 1, 5}}"])
def test_a_roll_against_many_targets_agrees_with_listing_every_hand(form, symbol):
    grid = {"n": range(4), "target": [-(2**53), *range(-7, 17), 2**53]}
    tables = sweep({"model": "single_roll", "grid": grid, "measure": {"x": form.format(symbol)}, "fractions": True})
    holds = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[symbol]
    for row in tables.summary.itertuples():
        pairs = [(sum(hand), row.target) for hand in product([-2, 1, 5], repeat=row.n)]
        chance = Fraction(sum(holds(*(pair[::-1] if form[0] == "t" else pair)) for pair in pairs), len(pairs))
        assert (Fraction(row.fraction), row.exact) == (chance, close(chance))


def test_a_small_hand_has_the_same_bits_beside_a_large_one():
    def chances(sizes):
        tables = sweep({"model": "single_roll", "grid": {"n": sizes}, "measure": {"x": "(n)d{1, 2, 7}"}})
        return rows(tables.distribution, n=11)["exact"].tolist()

    assert chances([1, 11]) == chances([1, 11, 500])


def test_a_branch_that_a_cell_does_not_take_cannot_fail_it():
    grid = {"wild": [0, 1], "n": "0..20"}
    measure = {"finite": "d6! if wild else d6", "small": "(n)d100000 * (n)d100000 if n == 0 else 60 / n"}
    tables = sweep({"model": "single_roll", "grid": grid, "measure": measure, "fractions": True})
    assert metric(tables, "finite", "fraction", wild=0, n=7) == "7/2"
    assert pd.isna(metric(tables, "finite", "fraction", wild=1, n=7))
    assert metric(tables, "small", wild=0, n=7) == 8


@pytest.mark.parametrize("measure", ["60 / (n - 777)", "6 / (d9000 - (n == 777))", "(1 - 2 * (n == 777))d6"])
def test_a_refusal_names_its_cell_among_many(measure):
    assert "in the cell n=777" in refusal({"model": "single_roll", "grid": {"n": "1..1500"}, "measure": {"x": measure}})
