"""The totals of numbered dice, which are rolled ahead, and only in the trials that need them."""

import re

import pytest

from dicesweep import sweep
from support import chances, refusal, say, write_config

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TERMS = [
    "(n)d6", "(n)d(n + 1)", "(k)d6", "0d6", "25d2", "2d20kh1", "4d6dl1", "(n)d6kl2", "(n)d4dh1", "4d4kh3kl2", "2d6kh0",
    "2d6ro<=2", "(n)d4rr<=2", "d6!", "(n)d3!", "3d4!!kh2", "2d4ro1!>=3", "(n)d100ro<=50kh1", "repeat(2, 2d4kh1)",
]  # fmt: skip


@pytest.mark.parametrize("condition", ["1", "d10 > 1", "d10 == 1"])
def test_totals_agree_with_the_solver(condition):
    """`sweep` makes that check. The branch is taken in every trial, in most, or in few."""
    measure = {f"m{place}": f"0 + ({term} if {condition} else 0)" for place, term in enumerate(TERMS)}
    result = sweep(
        {"model": "single_roll", "grid": {"k": 3}, "let": {"n": "d4 - 1"}, "measure": measure}, trials=20_000
    )
    for name in measure:
        assert chances(result, name, "observed").keys() <= chances(result, name).keys()
    assert list(result.summary["simulated"]) == pytest.approx(list(result.summary["exact"]), rel=0.1)


@pytest.mark.parametrize(
    ("term", "problem"),
    [("(1 - x)d6", "negative"), ("(x * 100000)d6", "limit"), ("d(3 - x)!", "ever"), ("(x)d2rr<=2", "ever")],
)
def test_a_fault_counts_only_in_the_trials_that_reach_it(term, problem):
    def study(condition):
        measure = {"m": f"0 + ({term} if {condition} else 0)"}
        return {"model": "single_roll", "solve": False, "let": {"x": "2 * d2 - 2"}, "measure": measure}

    assert sweep(study("x == 0" if "rr" not in term else "x > 2"), trials=200).summary["trials"][0] == 200
    assert problem in refusal(study("x == 2"), trials=200)


def test_a_sample_game_tells_how_each_die_from_the_stock_came_about(tmp_path):
    """Over many rounds, the dice lie ever further into their stock."""
    study = "{model: chain, start: {n: 0}, step: {n: 'n + (3d4ro1! if d2 == 1 else 0)'}, until: {done: n > 60}}"
    config = write_config(tmp_path, f"{{trials: 9000, studies: {{game: {study}}}}}")
    text = "\n".join(say("play", str(config), "--games", "20"))
    throws = re.findall(r"3d4ro1!(.*?) = (\d+) \+ (\d+) \+ (\d+) = \d+\. n (\d+) → (\d+)", text)
    assert len(throws) > 50
    for notes, *numbers in throws:
        *faces, before, after = map(int, numbers)
        chains = re.findall(r"4(?: \+ \d)+", notes)
        assert [sum(map(int, chain.split(" + "))) for chain in chains] == [face for face in faces if face > 4]
        assert sum(faces) == after - before
