"""What a cell's counts depend on, and that the check can still tell when they are wrong."""

import math

import numpy as np
import pytest

from dicesweep import sweep
from dicesweep.common import progress
from dicesweep.language import terms, tree
from dicesweep.simulate import chains, roll_entries, roller
from dicesweep.simulate.cup import DiceCup
from dicesweep.simulate.pools import tools
from support import chances, from_yaml

ATTACK = """
model: single_roll
let: {roll: d20, pool: "(min(6, 1 + n % 7))d6!"}
measure:
  x: (4d8 if roll + n > 20 else d(2 + n % 3)) + top(pool, 1 + (roll > n)) + repeat(1 + (roll > n), d4 + 1)
"""
DUEL = """
model: chain
start: {hp: 20, turns: 0}
step: {hp: "hp - (3d6 if d20 + n > 12 else d4)", turns: turns + 1}
until: {down: hp <= 0}
measure: {x: hp * turns}
"""

MANY_KINDS_OF_DICE = """
model: chain
start: {hp: 30}
let: {harm: "(1 + n % 3)d6ro1 + (3d4!!kh2 if d20 > 15 else (min(3, abs(hp)))d(2 + n % 5))"}
step: {hp: hp - harm}
until: {down: hp <= 0}
measure: {x: hp}
"""


@pytest.mark.parametrize("text", [ATTACK, DUEL, MANY_KINDS_OF_DICE])
def test_counts_do_not_depend_on_the_cells_before(text):
    def counts(values, seed=0):
        roller._routine.cache_clear()
        roller._routine_of_term.cache_clear()
        result = sweep(from_yaml(text) | {"grid": {"n": values}, "solve": False}, trials=8000, seed=seed)
        return {n: chances(result, "x", "observed", n=n) for n in values}

    alone = counts([0]) | counts([9]) | counts([40_000])
    assert counts([0, 9, 40_000]) == counts([40_000, 9, 0]) == alone
    assert counts([9], seed=1)[9] != alone[9]


@pytest.mark.parametrize(
    "rules",
    [
        "measure: {x: d20 + 3}",
        "measure: {x: 4d6kh3}",
        "measure: {x: 2d6ro2 + d8!}",
        "{let: {n: d4}, measure: {x: d(n + 2 + 0)}}",
        "{decks: {deck: [1..20]}, measure: {x: 'draw(2, deck)'}}",
        "{model: chain, start: {n: 0}, step: {n: n + d6}, until: {done: n >= 10}, measure: {x: n}}",
    ],
)
def test_the_check_catches_loaded_dice(monkeypatch, rules):
    """One die in 20 is turned to 1."""
    study, fair = {"model": "single_roll"} | from_yaml(rules), DiceCup.roll
    sweep(study, trials=50_000)

    def loaded(cup, *arguments):
        faces = fair(cup, *arguments)
        faces.reshape(-1)[::20] = 1
        return faces

    monkeypatch.setattr(DiceCup, "roll", loaded)
    with pytest.raises(RuntimeError, match="simulat"):
        sweep(study, trials=50_000)


@pytest.mark.parametrize("text", [ATTACK, DUEL])
def test_trials_that_do_not_fit_at_once_are_played_in_batches(monkeypatch, text):
    monkeypatch.setattr(tools, "_DICE_AT_ONCE", 3000)
    result = sweep(from_yaml(text) | {"grid": {"n": 3}}, trials=5001)  # which holds them to the solver
    assert sum(chances(result, "x", "observed").values()) == 5001


def test_many_named_pools_share_the_room(monkeypatch):
    """Each pool fits by itself, and all twenty are held until the measure reads them."""
    monkeypatch.setattr(tools, "_DICE_AT_ONCE", 4000)
    sizes, fair = [], DiceCup.roll
    monkeypatch.setattr(DiceCup, "roll", lambda *arguments: sizes.append(arguments[-1]) or fair(*arguments))
    let = {f"p{n}": "4d6" for n in range(20)}
    measure = {"x": " + ".join(f"highest({name})" for name in let)}
    sweep({"model": "single_roll", "let": let, "measure": measure, "solve": False}, trials=1000)
    assert 20 * 4 * sizes[-1] <= 4 * 4000


@pytest.mark.parametrize("room", [2**22, 3000])
def test_progress_is_told_as_games_end_and_adds_up_to_the_trials(monkeypatch, room):
    """With little room, the block is begun again after some of its games have ended."""
    monkeypatch.setattr(tools, "_DICE_AT_ONCE", room)
    study = """{model: chain, solve: false, start: {n: 1}, step: {n: "n + highest((n)d2)"},
        until: {done: n > 20 or n == 3}}"""
    told = []
    with progress.heard_by(lambda work, amount: told.append(amount * (work is progress.Work.TRIALS))):
        sweep(from_yaml(study), trials=1000)
    assert sum(told) == 1000
    assert max(told) < 1000


@pytest.mark.parametrize("measure", ["3d6!>=(bound)", "top(3d6!>=(bound), 999)"])
def test_explosions_add_up_whether_or_not_their_dice_are_kept_apart(measure):
    """A d6 that explodes on k faces is thrown 6 / (6 - k) times on average. Here k differs from trial to trial."""
    study = {"model": "single_roll", "let": {"bound": "d3 + 3"}, "measure": {"x": measure}, "solve": False}
    expected = 3 * 3.5 * (6 / 5 + 6 / 4 + 6 / 3) / 3
    assert sweep(study, trials=20_000).summary["simulated"].item() == pytest.approx(expected, rel=0.02)


def rolled(term, trials=20_000, **numbers):
    return roll_entries([], [tree.Expression(term, "")], numbers, trials, np.random.default_rng(1))[0].astype(np.int64)


def test_a_long_table_rolls_each_kind_of_row_once(monkeypatch):
    """Even rows hold their own number. Odd ones add that to so many dice of one side."""

    def row(key):
        dice = tree.Dice(tree.Number(key % 5), tree.Number(1))
        return tree.Arithmetic(dice, (tree.Operation("+", tree.Number(key)),)) if key % 2 else tree.Number(key)

    throws, fair = [], DiceCup.roll
    monkeypatch.setattr(DiceCup, "roll", lambda *arguments: throws.append(1) or fair(*arguments))
    table = terms.Lookup(tree.Name("key"), tuple(terms.Row(key, key, row(key)) for key in range(5000)), "no row {}")
    keys = np.random.default_rng(0).integers(5000, size=20_000)
    assert (rolled(table, key=keys) == keys + keys % 2 * (keys % 5)).all()
    assert len(throws) == 1


@pytest.mark.parametrize(("top", "bottom", "share"), [(2**51, 2**53, 0.25), (1, 3, 1 / 3), (-1, 5, 0), (9, 5, 1)])
def test_a_chance(top, bottom, share):
    mean = rolled(terms.Chance(tree.Number(top), tree.Number(bottom))).mean()
    assert mean == pytest.approx(share, abs=0.03 * share * (1 - share) * 2)


@pytest.mark.parametrize("sides", [4, 40, 400])
def test_a_few_games_show_how_long_a_chain_lasts(monkeypatch, sides):
    """The longest are cut short, and allowed for."""
    rules = []
    monkeypatch.setattr(
        "dicesweep.models.custom.chain.play", lambda *given: rules.append(given[0]) or chains.play(*given[:4], None)
    )
    sweep(
        {"model": "chain", "start": {"n": 0}, "step": {"n": f"d{sides}"}, "until": {"done": "n == 1"}, "solve": False},
        trials=1,
    )
    mean, longest = chains.typical_lengths(rules[0], most=128)
    assert sides / 2 < mean < sides * 2
    assert 0.4 < longest / (math.log(10_000) / -math.log(1 - 1 / sides)) < 2  # which one game in 10,000 outlasts
