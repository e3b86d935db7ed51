"""Chains. Each pair of functions gives the same list of chances, from dicesweep and from a peer."""

import tempfile
from fractions import Fraction
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import icepool
import stormpy  # type: ignore[import-untyped, import-not-found, unused-ignore]

from dicesweep.models.chain import batching  # noqa: F401  (brings in SciPy now, as no race times an import)
from races.built_in import our_survival
from races.race import Race, close, exact

CHALLENGES = {"needed": range(3, 13), "allowed": (3, 4), "bonus": range(5), "dc": range(10, 15)}
DUELS = {"mine": range(1, 31), "theirs": range(1, 31)}
DUEL_POINTS = 300

_STORM_DUEL = """
dtmc
{modules}
label "won" = b = 0;
"""
_STORM_FIGHTER = """
module fighter_{name}
  {name} : [0..{points}] init {points};
  [round] a > 0 & b > 0 -> 0.4 : true + {blows};
endmodule
"""


# A skill challenge, on 500 cells. The target is 10 times icepool.


def our_challenges() -> list[float]:
    study = {
        "model": "chain",
        "grid": CHALLENGES,
        "start": {"passed": 0, "failed": 0},
        "let": {"ok": "d20 + bonus >= dc"},
        "step": {"passed": "passed + ok", "failed": "failed + (not ok)"},
        "until": {"won": "passed >= needed", "lost": "failed >= allowed"},
        "outputs": ["won"],
    }
    return exact(study, "won")


def icepool_challenges() -> list[Fraction]:
    """The rule as it is written, memoised on the state and the axes."""

    @cache
    def check(bonus: int, dc: int) -> Any:
        return (icepool.d20 + bonus >= dc).simplify()

    @cache
    def wins(passed: int, failed: int, *axes: int) -> Any:
        needed, allowed, bonus, dc = axes
        if passed >= needed or failed >= allowed:
            return icepool.Die([passed >= needed])
        return check(bonus, dc).map(lambda ok: wins(passed + ok, failed + (not ok), *axes)).simplify()

    return [wins(0, 0, *cell).probability(True) for cell in product(*CHALLENGES.values())]


def icepool_challenges_reworked() -> list[Fraction]:
    """The rule reworked by hand, so that the 500 cells come down to 432 subgames in all."""

    @cache
    def check(target: int) -> Any:
        return (icepool.d20 >= target).simplify()

    @cache
    def wins(needed: int, allowed: int, target: int) -> Any:
        if not needed or not allowed:
            return icepool.Die([not needed])
        return check(target).map(lambda ok: wins(needed - ok, allowed - (not ok), target)).simplify()

    cells = product(*CHALLENGES.values())
    return [wins(needed, allowed, dc - bonus).probability(True) for needed, allowed, bonus, dc in cells]


# Death saves, on 4,000 cells. The target is a tenth of the built-in model's speed.


def our_saves_as_a_chain() -> list[float]:
    grid = {"saves": "1..10", "status": "0..9", "on_failures": [0, 1], "advantage": [1, 0], "roll_time": "1..10"}
    study = {
        "model": "chain",
        "grid": grid,
        "start": {"won": 0, "lost": 0},
        "let": {
            "n": "roll_time if (lost if on_failures else won) >= status else 1",
            "face": "(n)d20kh1 if advantage else (n)d20kl1",
        },
        "step": {"won": "won + (face >= 10) + 2 * (face == 20)", "lost": "lost + (face < 10) + (face == 1)"},
        "until": {"survive": "won >= saves", "dead": "lost >= saves"},
        "outputs": ["survive"],
    }
    return exact(study, "survive")


# A duel in which both strike at once, from each of 900 pairs of hit points.


def _duel(a: int | str, b: int | str) -> dict[str, Any]:
    return {
        "model": "chain",
        "start": {"a": a, "b": b},
        "step": {name: f"{name} - (d8 + 3 if d20 + 5 >= 14 else 0)" for name in "ab"},
        "until": {"won": "b <= 0", "lost": "a <= 0"},
    }


def our_duels() -> list[float]:
    return exact(_duel("mine", "theirs") | {"grid": DUELS, "outputs": ["won"]}, "won")


def icepool_duels() -> list[Fraction]:
    blow = (icepool.d20 + 5 >= 14).if_else(icepool.d8 + 3, 0).simplify()

    @cache
    def wins(a: int, b: int) -> Any:
        if a <= 0 or b <= 0:
            return icepool.Die([b <= 0])
        return icepool.map(lambda x, y: wins(a - x, b - y) if x or y else icepool.Reroll, blow, blow).simplify()

    return [wins(*cell).probability(True) for cell in product(*DUELS.values())]


# One long duel. The target is 3 times Storm, which gives one chance where we give every output.


def our_duel() -> list[float]:
    return exact(_duel(DUEL_POINTS, DUEL_POINTS), "won")


def storm_duel() -> list[float]:
    """With Storm's default solver, which promises six digits."""

    def fighter(name: str) -> str:
        blows = " + ".join(f"0.075 : ({name}' = max(0, {name} - {damage}))" for damage in range(4, 12))
        return _STORM_FIGHTER.format(name=name, points=DUEL_POINTS, blows=blows)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "duel.pm")
        path.write_text(_STORM_DUEL.format(modules=fighter("a") + fighter("b")))
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties('P=? [F "won"]', program)
    model = stormpy.build_model(program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True)
    return [result.get_value(model.initial_states[0])]


_CHALLENGE_PEERS = {"icepool": icepool_challenges, "icepool, reworked": icepool_challenges_reworked}
RACES = [
    Race("skill challenges, 500 cells", our_challenges, _CHALLENGE_PEERS, {"icepool": 10}),
    Race("death saves as a chain", our_saves_as_a_chain, {"built in": partial(our_survival, False)}, {"built in": 0.1}),
    Race("duels over hit points, 900 cells", our_duels, {"icepool": icepool_duels}),
    Race("a duel of 300 hit points", our_duel, {"Storm": storm_duel}, {"Storm": 3}, partial(close, within=1e-6)),
]
