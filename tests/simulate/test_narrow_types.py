"""No number wraps around at the edge of a narrow type. The naive interpreter has Python's integers, which have none."""

import random
from collections import defaultdict

import pytest

import naive
from dicesweep import ConfigError, sweep
from support import chances, refusal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

EDGES = [2**7, 2**15, 2**31]
NEAR_EDGES = [sign * edge + step for edge in EDGES for sign in (1, -1) for step in (-2, -1, 0)]


def assert_same_values(study, trials=1500):
    """Each value must be likely enough to come up. Cells share their routines, so later ones must widen the types."""
    table, simulated = sweep(study | {"solve": False}, trials=trials).distribution, defaultdict(set)
    for *labels, name, value in table[[*study.get("grid", ()), "variable", "value"]].itertuples(index=False):
        simulated[name, *labels].add(value)
    for answer in naive.solve(study):
        for name, text in study["measure"].items():
            assert simulated[name, *answer.labels.values()] == answer.odds[name].keys(), (text, answer.labels)


def numbered(expressions):
    return {f"m{place}": f"0 + ({text})" for place, text in enumerate(expressions)}


def test_sums_and_tests():
    expressions = [
        "x + 1", "x - 1", "0 - x", "abs(x)", "x * y", "x / (2 * y - 1)", "x % (2 * y - 1)", "x / 3", "x % 7",
        "100 % x", "y - x - x", "x if y > 0 else 0 - x - 1", "127 if y else -128", "min(x, 5)", "max(x, y)",
        "(x > n) + (x == 128) + (y < n <= x)", "(x and y) + (not x) + (x > 0 or y > 0)", "x * 2 / 2",
        "x - 200 if y else x", "x + y if y > 0 else x", "y - x if x > n else y", "max(0, abs(x) - 100 * y)",
        "max(0, y + 1 - x) if y else y + 1", "max(abs(x) - 129, 0) if x > n else abs(x)", "max(0, x - y)",
        "0 - x if y else 0", "0 + x if y else 0", "5 - y if x > n else 5", "max(0, 0 - y) if x > n else 0",
    ]  # fmt: skip
    let = {"x": "n + d2 - 1", "y": "d3 - 2"}
    assert_same_values(
        {"model": "single_roll", "grid": {"n": NEAR_EDGES}, "let": let, "measure": numbered(expressions)}
    )


# The naive interpreter goes through every way in which all of a study's dice can fall, so each study has few.


@pytest.mark.parametrize(
    "expressions",
    [["steps(x)", "steps(y)", "steps(100 * y + d2)", "shifted(y + d2 - 1)"], ["mixed(y)", "repeat(2, x + d2)"]],
)
def test_tables(expressions):
    define = {
        "steps": {"..-129": -129, "-128..-1": 127, "0": 0, "1..127": -128, "128..32767": 2**15, "32768..": 5},
        "shifted": {"-1": 126, "0": 127, "1": 128, "2": 129},
        "mixed": {"-1": "n", "0": "d2 + 126", "1..": "0 - n"},
    }
    study = {"model": "single_roll", "grid": {"n": NEAR_EDGES}, "let": {"x": "n + d2 - 1", "y": "d3 - 2"}}
    assert_same_values(study | {"define": define, "measure": numbered(expressions)})


OF_ONE_POOL = [
    "p", "highest(p)", "lowest(p, 2)", "nth(p, 2)", "run(p)", "matches(p)", "count(p > n)", "count(p < 200)",
    "each(0 - x for x in p)", "highest(each(x for x in p if x > n))", "without(p, top(p, 1))",
    "highest(reroll(p == n))",
]  # fmt: skip


@pytest.mark.parametrize("expressions", [OF_ONE_POOL, ["repeat(2, d2 + n)"], ["(d2)d{(n), (n + 1)}"]])
def test_pools(expressions):
    study = {"model": "single_roll", "grid": {"n": NEAR_EDGES}, "let": {"p": "3d{(n), (n + 1)}"}}
    assert_same_values(study | {"measure": numbered(expressions)}, trials=1000)


@pytest.mark.parametrize("edge", EDGES)
def test_a_state_that_grows_past_an_edge(edge):
    study = {
        "model": "chain",
        "start": {"up": edge - 4, "down": 3 - edge, "turns": 0},
        "step": {"up": "up + d2", "down": "down - d2", "turns": "turns + 1"},
        "until": {"done": "turns == 4"},
        "measure": {"high": "up", "low": "down"},
    }
    assert_same_values(study)


@pytest.mark.parametrize(
    "expression",
    [
        "127d2",
        "128d1",
        "count(130d1 >= 1)",
        "matches(128d1)",
        "d128",
        "19d7",
        "2d64!!",
        "127d2!",
        "200d2kh129",
        "d(d2 * 128)",
    ],
)
def test_many_dice_or_sides(expression):
    """`sweep` holds the simulation to the solver."""
    result = sweep({"model": "single_roll", "measure": {"x": f"0 + {expression}"}}, trials=5000)
    assert chances(result, "x", "observed").keys() <= chances(result, "x").keys()
    assert result.summary["simulated"][0] == pytest.approx(result.summary["exact"][0], rel=0.05)


def test_random_arithmetic():
    rng = random.Random(1)

    def term(depth):
        if not depth:
            return rng.choice(["x", "y", "z", f"({rng.choice([*NEAR_EDGES[:12], 0, 0, 1, -1, 3, 100])})"])
        a, b, c = (term(rng.randrange(depth)) for _ in range(3))
        forms = f"{a} + {b}", f"{a} - {b}", f"{a} * y", f"{a} if {b} > {c} else {c}", f"min({a}, {b})", f"abs({a})"
        forms += f"{a} - {b} if {c} > 0 else {a}", f"{a} + {b} if y else {a}", f"max(0, {a} - {b}) if y else {a}"
        return f"({rng.choice([*forms, f'{a} / {b} if {b} else 0', f'{a} % {b} if {b} else 0'])})"

    let = {"x": "127 if d2 == 1 else -128", "y": "d3 - 2", "z": "32767 * d2 - 65535"}
    for _ in range(8):  # each measure is checked for slips beside all those before it, so one long study is slow
        measure = numbered(term(3) for _ in range(10))
        assert_same_values({"model": "single_roll", "let": let, "measure": measure}, trials=400)


@pytest.mark.parametrize("fault", ["9007199254740991 + x", "x * 4294967296 * 4294967296", "6 / (x - 2)", "d(2 - x)"])
def test_a_fault_counts_only_in_the_trials_that_reach_it(fault):
    def study(expression):
        return {
            "model": "single_roll",
            "solve": False,
            "let": {"x": "2 * d2 - 2"},
            "measure": {"m": f"0 + ({expression})"},
        }

    for guarded in (f"{fault} if x == 0 else 0", f"x == 2 or {fault} > 0", f"x < 1 < 0 + {fault}"):
        assert sweep(study(guarded), trials=200).summary["trials"][0] == 200
    with pytest.raises(ConfigError, match="limit|zero|one side"):
        sweep(study(f"{fault} if x == 2 else 0"), trials=200)


def test_a_finished_game_cannot_go_wrong():
    """Few games end in a round, so they stay in the batch for a while, where `left` is 0."""
    study = {
        "model": "chain",
        "start": {"left": 1},
        "step": {"left": "(d50 > 1) / left"},
        "until": {"over": "left == 0"},
    }
    assert sweep(study, trials=4000).summary.set_index("metric")["simulated"]["rounds"] == pytest.approx(50, rel=0.1)
    assert "divide by zero" in refusal(study | {"until": {"over": "left == 2"}, "solve": False}, trials=100)
