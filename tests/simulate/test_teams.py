"""Like work on a team's members is done on a table. Rules that roll nothing are held to plain Python."""

import pytest

from dicesweep import sweep
from dicesweep.common.errors import ConfigError
from dicesweep.simulate.routines import blocks
from support import chances, metric

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def study_of(values, lines, measure):
    """The first member is worth a d2 more, so that the trials differ."""
    team = {f"m{place}": {"hp": value, "size": place % 3} for place, value in enumerate(values)}
    setup = 'team("m0").hp += d2 - 1'
    rules = {"setup": setup, "start": {"x": 0}, "round": lines, "until": {"over": "rounds == 1"}, "measure": measure}
    return {"model": "chain", "solve": False, "teams": {"team": team}, **rules}


@pytest.mark.parametrize("edge", [5, 2**7, 2**15, 2**31])
def test_generators_and_fields_at_the_edge_of_each_type(edge):
    values = [edge - 1, 3, -edge, edge - 2, 0, 1 - edge, edge - 1]
    lines = """
for me in team by -me.hp:
  weakest = first(m for m in team if m != me and m.hp > 0 by m.hp)
  weakest.hp -= me.size + 1
  x = 7 * x + sum(m.hp > me.hp for m in team)
"""
    measure = {
        "order": "x",
        "total": "sum(m.hp for m in team)",
        "weighted": "sum(m.hp * m.size - 1 for m in team if m.hp < 0)",
        "most": "max(abs(m.hp) for m in team)",
        "least": "min(m.hp - m.size for m in team if m.size)",
        "tests": "any(m.hp == 0 for m in team) + 2 * all(m.hp < 126 for m in team)",
    }
    expected = {name: set() for name in measure}
    for extra in (0, 1):
        hp, x, members = [values[0] + extra, *values[1:]], 0, range(len(values))
        for me in sorted(members, key=lambda m: -hp[m]):
            if others := [m for m in members if m != me and hp[m] > 0]:
                hp[min(others, key=hp.__getitem__)] -= me % 3 + 1
            x = 7 * x + sum(other > hp[me] for other in hp)
        weighted = sum(hp[m] * (m % 3) - 1 for m in members if hp[m] < 0)
        least = min(hp[m] - m % 3 for m in members if m % 3)
        results = x, sum(hp), weighted, max(map(abs, hp)), least, (0 in hp) + 2 * (max(hp) < 126)
        for name, value in zip(measure, results, strict=True):
            expected[name].add(value)
    result = sweep(study_of(values, lines, measure), trials=64)
    assert {name: set(chances(result, name, "observed")) for name in measure} == expected


def test_a_negated_key_under_an_if():
    lines = 'if d2 == 1:\n  for m in p by -m.hp:\n    m.guard -= 3\n    if m.hp > 1: stop\np("K").hp -= d2'
    teams = {"p": {"S": {"guard": 1, "hp": 0}, "K": {"hp": 3, "guard": 2}}}
    rules = {"round": lines, "until": {"over": "rounds == 2"}, "measure": {"r": "max(m.guard + m.hp for m in p)"}}
    assert metric(sweep({"model": "chain", "teams": teams, **rules}, trials=2000), "r", "simulated") == pytest.approx(
        15 / 16, abs=0.15
    )


def test_an_overflow_in_one_row_is_refused():
    with pytest.raises(ConfigError, match="too large|past"):
        sweep(study_of([1, 2, 3, 2**40], "x = sum(m.hp * m.hp for m in team)", {"y": "x"}), trials=10)


def test_a_turn_takes_few_more_steps_in_a_larger_team(monkeypatch):
    steps, write = [], blocks.BasicBlock._written_for
    monkeypatch.setattr(blocks.BasicBlock, "_written_for", lambda *given: steps.append(write(*given)) or steps[-1])
    lines = "target = first(m for m in team if m.hp > 0 by m.hp)\ntarget.hp -= d6\nx = min(m.hp for m in team)"

    def multiplications(size):
        steps.clear()
        sweep(study_of([9] * size, lines, {"y": "x"}), trials=10)
        return max(sum(getattr(step.function, "__name__", "") == "multiply" for step in own.steps) for own in steps)

    assert 0 < multiplications(30) <= multiplications(6) + 2
