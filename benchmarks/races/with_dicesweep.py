"""dicesweep's side, through the public `sweep()`. That includes reading the rule and making the tables."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dicesweep import ConfigError, sweep

Axis = Sequence[int]


def exact(study: Mapping[str, Any], metric: str = "") -> list[float]:
    """Return one metric, or all of them, in each cell."""
    summary = sweep(study).summary
    return (summary["exact"][summary["metric"] == metric] if metric else summary["exact"]).tolist()


def known(study: Mapping[str, Any], metric: str, answer: float) -> list[float]:
    """Fail unless a study of one cell gives an answer that was found by other means."""
    (found,) = exact(study, metric)
    if not math.isclose(found, answer, rel_tol=1e-11):
        raise AssertionError(f"{metric} is {found}, not {answer}")
    return [found]


def refused(study: Mapping[str, Any]) -> None:
    """Fail unless the study is refused for its size."""
    try:
        sweep(study)
    except ConfigError as error:
        if "too large to solve" not in error.message:
            raise
    else:
        raise AssertionError("the study was solved, not refused")


def _single_roll(grid: dict[str, Axis], result: str, **let: str) -> list[float]:
    return exact({"model": "single_roll", "grid": grid, "let": let, "measure": {"result": result}})


def successes(**grid: Axis) -> list[float]:
    return _single_roll(grid, "count((n)d(s) >= t) >= k")


def attacks(**grid: Axis) -> list[float]:
    attack = "4d6 + m if natural == 20 else 2d6 + m if natural + to_hit >= ac else 0"
    return _single_roll(grid, "repeat(2, attack)", natural="d20", attack=attack)


def roll_and_keep(sides: int, **grid: Axis) -> list[float]:
    return _single_roll(grid, f"(n)d{sides}!!kh(k) >= target")


def rerolls(sides: int, **grid: Axis) -> list[float]:
    return _single_roll(grid, f"count(reroll((n)d{sides} < t, most) >= t)")


def botches(sides: int, **grid: Axis) -> list[float]:
    return _single_roll(grid, "count(p >= t) - count(p == 1) >= k", p=f"(n)d{sides}")


def challenges(**grid: Axis) -> list[float]:
    study = {
        "model": "chain",
        "grid": grid,
        "start": {"passed": 0, "failed": 0},
        "let": {"ok": "d20 + bonus >= dc"},
        "step": {"passed": "passed + ok", "failed": "failed + (not ok)"},
        "until": {"won": "passed >= needed", "lost": "failed >= allowed"},
        "outputs": ["won"],
    }
    return exact(study, "won")


def _duel(a: int | str, b: int | str, bonus: int) -> dict[str, Any]:
    """Both strike at once."""
    return {
        "model": "chain",
        "start": {"a": a, "b": b},
        "step": {name: f"{name} - (d8 + {bonus} if d20 + 5 >= 14 else 0)" for name in "ab"},
        "until": {"won": "b <= 0", "lost": "a <= 0"},
    }


def duels(bonus: int, **grid: Axis) -> list[float]:
    return exact(_duel("mine", "theirs", bonus) | {"grid": grid, "outputs": ["won"]}, "won")


def long_duel(bonus: int, points: int) -> list[float]:
    """This works out every output, where Storm gives one chance."""
    return exact(_duel(points, points, bonus), "won")


def survival_as_a_chain(dc: int, saves: Axis, status: Axis, roll_time: Axis) -> list[float]:
    study = {
        "model": "chain",
        "grid": {"saves": saves, "status": status, "on_failures": [0, 1], "advantage": [1, 0], "roll_time": roll_time},
        "start": {"won": 0, "lost": 0},
        "let": {
            "n": "roll_time if (lost if on_failures else won) >= status else 1",
            "face": "(n)d20kh1 if advantage else (n)d20kl1",
        },
        "step": {
            "won": f"won + (face >= {dc}) + 2 * (face == 20)",
            "lost": f"lost + (face < {dc}) + (face == 1)",
        },
        "until": {"survive": "won >= saves", "dead": "lost >= saves"},
        "outputs": ["survive"],
    }
    return exact(study, "survive")


def _death_saves(dc: int, saves: Axis, status: Axis, roll_time: Axis) -> dict[str, Any]:
    rules = {"reason": ["success", "fail"], "rule": ["advantage", "disadvantage"]}
    grid = {"dc": dc, "saves": saves, "status": status, **rules, "roll_time": roll_time}
    return {"model": "death_saves", "grid": grid, "outputs": ["survive"]}


def survival(dc: int, **grid: Axis) -> list[float]:
    return exact(_death_saves(dc, **grid))


def survival_in_fractions(dc: int, **grid: Axis) -> list[str]:
    return sweep(_death_saves(dc, **grid) | {"fractions": True}).summary["fraction"].tolist()


def simulated_survival(dc: int, trials: int) -> list[float]:
    grid = {"dc": dc, "saves": 3, "rule": "advantage", "reason": "fail", "status": 1}
    study = {"model": "death_saves", "grid": grid, "outputs": ["survive"]}
    return sweep(study, trials=trials).summary["simulated"].tolist()


def opposed(pools: Sequence[tuple[int, int, int]], tokens: Axis) -> list[float]:
    grid = {"player": [f"{n}d{sides}kh{keep}" for n, sides, keep in pools], "tokens": tokens, "ties": "separate"}
    return exact({"model": "opposed", "grid": grid, "outputs": ["win", "tie", "lose"]})


def _chances(dice: str) -> dict[int, float]:
    table = sweep({"model": "single_roll", "grid": {"dice": dice}}).distribution
    return dict(zip(table["value"].tolist(), table["exact"].tolist(), strict=True))


def keep_highest(n: int, sides: int, keep: int) -> dict[int, float]:
    return _chances(f"{n}d{sides}kh{keep}")


def exploding(n: int, sides: int) -> dict[int, float]:
    return _chances(f"{n}d{sides}!")


def total(n: int, sides: int) -> dict[int, float]:
    return _chances(f"{n}d{sides}")


def best_of_a_few(dice: int, sides: int) -> list[float]:
    return _single_roll({}, f"highest({dice}d{sides}, 2)")
