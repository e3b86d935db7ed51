"""What counts as a change between two versions of a study, and what does not."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from dicesweep.config.load import study_from_python
from dicesweep.present.changes.page import diff_page
from dicesweep.present.changes.review import review_of
from dicesweep.results.aggregate import tables_in_memory
from dicesweep.results.changes import distributions
from dicesweep.results.changes.compare import Versions, compare
from dicesweep.results.changes.noise import Measured, critical_z, have_moved
from dicesweep.results.changes.stored import StudyTables
from dicesweep.results.changes.table import changes_table
from dicesweep.results.check import Evidence
from dicesweep.results.compute.compute import compute
from dicesweep.results.tables.export import write_parquet
from support import close, from_yaml


def version(text, trials=0, seed=1):
    study = study_from_python({"model": "single_roll"} | from_yaml(f"{{{text}}}"), trials, seed)
    tables = tables_in_memory(study, list(compute(study.recipe, study.grid.blocks, Evidence())))
    return study, StudyTables.in_memory(study, tables)


def changes(before, after):
    """Each is a study's text, or what `version` gave."""
    (_, old), (study, new) = (version(side) if isinstance(side, str) else side for side in (before, after))
    return compare([Versions(study, old, new)], [study.name])


def moves(before, after):
    rows = changes_table(changes(before, after)).to_pylist()
    return {(row["cell"], row["metric"]): (row["before"], row["after"]) for row in rows}


def said(before, after):
    """The lines of the review, less the study's heading, which is empty."""
    points = (point for part in review_of(changes(before, after)).parts for point in part.points)
    return [line.removeprefix(": ") for point in points for line in (point.text, *point.details) if line]


def test_only_the_cells_that_moved_have_rows():
    study = "grid: {n: 1..3, who: {Zoë: 0, Al: 1}}, measure: {hit: 'd6 + who >= %s', flat: d4}"
    rows = changes_table(changes(study % "2 * n", study % "min(2 * n, 5)")).to_pylist()
    assert [list(row.values())[1:3] for row in rows] == [["n=3, who=Zoë", "hit"], ["n=3, who=Al", "hit"]]
    assert [rows[0][name] for name in ("before", "after", "change")] == [close("1/6"), close("1/3"), close("1/6")]


@pytest.mark.parametrize(
    "after",
    [
        "grid: {b: [3, 2], a: [3, 1, 2]}, measure: {y: d6! + a > 9, x: (a)d6 + d(b)}",
        "grid: {a: 1..3, b: 2..3}, define: {sum_of(n): (n)d6}, measure: {x: d(b) + sum_of(a), y: a + d6! >= 10}",
        "grid: [{a: 3, b: 2..3}, {a: 1..2, b: 2..3}], measure: {x: (a)d6 + d(b), y: d6! + a > 9}",
        "grid: {a: {1: 1, 2: 2, 3: 3}, b: 2..3, more: 0}, measure: {x: (a)d6 + d(b) + more, y: d6! + a > 9}",
    ],
    ids=["reordered", "rewritten", "in two grids", "labelled"],
)
def test_the_same_game_in_other_words_moves_nothing(after):
    asked = ", derive: {zero: (x + y) - x - y, rate: y / x}, find: {tied: {vary: b, highest: y}}"
    assert said("grid: {a: 1..3, b: 2..3}, measure: {x: (a)d6 + d(b), y: d6! + a > 9}" + asked, after + asked) == []


def test_a_move_far_past_the_digits_shown_is_found_and_given_enough():
    study = "measure: {hit: d2 == 1 or d%d == 1}"
    assert said(study % 25_000, study % 50_000) == ["hit: 50.002% → 50.001%"]
    assert moves("measure: {rare: 15d6 == 15}", "measure: {rare: 16d6 == 16}") == {
        ("", "rare"): (close(Fraction(1, 6**15)), close(Fraction(1, 6**16)))
    }


def at_most(dice, value):
    totals = [sum(faces) for faces in product(*(range(1, sides + 1) for sides in dice))]
    return Fraction(sum(total <= value for total in totals), len(totals))


def test_a_distribution_that_moves_under_its_mean_is_a_change():
    value = max(range(1, 14), key=lambda value: abs(at_most([6, 6], value) - at_most([13], value)))
    assert moves("measure: {x: 2d6}", "measure: {x: d13}") == {
        ("", f"x <= {value}"): (close(at_most([6, 6], value)), close(at_most([13], value)))
    }
    assert list(moves("measure: {x: 2d6}", "measure: {x: d12}")) == [("", "x")]  # the mean says it


@pytest.mark.parametrize("trials", [0, 3000])
def test_a_joint_that_moves_while_its_measures_do_not_is_a_change(trials):
    def joint(crits, seed):
        rules = f"let: {{a: d2, b: d2}}, measure: {{hits: a, crits: {crits}}}, joint: {{both: [hits, crits]}}"
        return version(f"grid: {{n: 1..2}}, {rules}, solve: {not trials}", trials, seed)

    apart, together = joint("b - 2", 1), joint("(a if n == 2 else b) - 2", 2)
    ((cell, metric),) = moves(apart, together)
    assert (cell, metric[:8], moves(apart, joint("b - 2", 3))) == ("n=2", "both = (", {})
    assert {metric for _, metric in moves(apart, joint("b", 1))} == {"crits"}
    if not trials:
        assert said(apart, together) == [
            "the distribution of both, n 2: chance of (hits 1, crits −1) 25.0% → 50.0%; 1 of 2 moved"
        ]
        assert "hits 2, crits −1" in diff_page("", changes(apart, together))


def test_fractions_and_words_are_matched_by_value_and_shown_as_typed():
    study = "grid: {p: %s, who: %s}, measure: {x: chance(p) or who == 'Al' and d%d == 1}"
    before = study % ("[0.25, 0.5, 0.1]", "[AL, Zoë]", 2)
    assert moves(before, study % ("[50%, 25%]", "[Zoë, Al]", 4)) == {
        ("p=50%, who=Al", "x"): (0.75, 0.625),
        ("p=25%, who=Al", "x"): (0.625, 0.4375),
    }
    assert said(before, study % ("[50%, 25%]", "[Zoë, Al]", 2)) == ["removed 2 cells (p 10%, who AL; p 10%, who Zoë)."]
    constant = "constants: {p: 25%}, measure: {x: chance(p)}"
    assert said(constant, "grid: {p: [0.25, 0.3]}, " + constant) == ["added the axis p and 1 cell (p 0.3)."]


def test_a_limit_that_moves_too_is_given_with_the_miss():
    study = "grid: {n: 1..2}, measure: {x: d4 + n, y: d%d}, expect: {ahead: x >= y}"
    assert said(study % 6, study % 8)[1] == "n = 1: x is 3.50, 1 under y (4.50)."


def test_a_chain_that_ends_as_often_but_at_other_times_has_moved():
    chain = "model: chain, start: {n: 0}, step: {n: %s}, until: {done: n >= 4}, outputs: [done_round]"
    ((_, metric),) = moves(chain % "n + 1", chain % "n + 2")
    assert metric == "done_round <= 2"


@pytest.mark.parametrize("grid", ["{a: 1..6, b: 1..5}", "{b: [5, 4, 3, 2, 1], a: 1..6}"])
def test_distributions_are_compared_alike_a_few_rows_at_a_time(tmp_path, monkeypatch, grid):
    def in_files(side, name):
        study, stored = side
        for table, rows in stored.tables.items():
            parts = (rows[start : start + 17] for start in range(0, len(rows), 17))
            write_parquet(parts, rows.schema, tmp_path / f"{name}{table}")
        return study, StudyTables({table: tmp_path / f"{name}{table}" for table in stored.tables}, stored.typed)

    before = version("grid: {a: 1..6, b: 1..5}, measure: {x: 2d6 + a, y: 2d4}")
    after = version(f"grid: {grid}, measure: {{y: d9 if a == 2 else 2d4, x: a + (d13 if a == b else 2d6)}}")
    whole = moves(before, after)
    assert sorted(metric[0] for _, metric in whole) == ["x"] * 5 + ["y"] * 5
    monkeypatch.setattr(distributions, "_ROWS_AT_ONCE", 50)
    assert moves(in_files(before, "old"), in_files(after, "new")) == whole


def test_what_came_and_went_is_listed_and_is_no_move():
    before = "grid: {n: 1..3}, measure: {x: d6 + n, old: d4}, expect: {gone: x > 0}"
    after = "grid: {n: 2..6}, measure: {x: d6 + n}, derive: {new: 2 * x}, find: {top: {vary: n, highest: x}}"
    assert said(before, after) == [
        "added the metric new, the find top and 3 cells (n 4; n 5; …); "
        "removed the metric old, the expectation gone and 1 cell (n 1)."
    ]


def test_an_axis_of_one_value_is_a_setting():
    assert said("grid: {dice: d6}", "grid: {dice: d8}") == ["total: 3.50 → 4.50", "dice d6 → d8."]


def test_a_new_axis_is_matched_at_the_value_that_it_had():
    saves = "model: death_saves, outputs: survive, grid: %s"
    assert said(saves % "{}", saves % "{dc: [9, 10]}") == ["added the axis dc and 1 cell (difficulty class 9)."]
    assert said("measure: {x: d6}", "grid: {n: 1..2}, measure: {x: d6 + n}") == [
        "added the axis n; no cell is in both versions, so none was compared."
    ]


def test_a_value_that_comes_or_goes_is_a_move():
    assert said("measure: {x: d6}, derive: {r: 1 / (x - 3.5)}", "measure: {x: d6}, derive: {r: 1 / x}") == [
        "r: no value → 0.29"
    ]


def test_answers_that_changed_come_before_the_moves():
    study = "grid: {bonus: [0, 9], dc: 5..20}, measure: {hit: d20 + bonus >= dc%s}, "
    study += "find: {hard_from: {vary: dc, first: hit < 50%%}}"
    assert said(study % "", study % " + 2")[:3] == [
        "hard from; 2 of 2 changed",
        "bonus 0: DC 12 → DC 10",
        "bonus 9: none → DC 19",
    ]


def test_an_answer_can_change_though_no_number_moved():
    study = "grid: {w: {axe: {hit: d12, cost: %d}, club: {hit: d6, cost: 2}}}, measure: {x: w.hit}, "
    study += "find: {best_buy: {vary: w, highest: x / w.cost}}"
    assert said(study % 3, study % 4) == ["best buy: w axe → w club"]


FAIR = "grid: {n: 1..3}, measure: {hit: d20 + n > %d}, expect: {fair: 50%% <= hit <= 60%%}"


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (11, 12, ["“Fair” broke in 1 of 3 cases. It expects 50% <= hit <= 60%", "hit, n 1: 50.0% → 45.0%"]),
        (12, 11, ["“Fair” is mended. It expects 50% <= hit <= 60%", "hit, n 1: 45.0% → 50.0%"]),
        (12, 13, ["“Fair” broke in 1 of 3 cases, and is still broken in 1. It expects 50% <= hit <= 60%"]),
        (13, 12, ["“Fair” is still broken in 1 of 3 cases. It is mended in 1 other."]),
    ],
)
def test_expectations_lead(before, after, lines):
    assert said(FAIR % before, FAIR % after)[: len(lines)] == lines


def test_a_new_or_stricter_expectation_is_told_of_only_if_it_is_broken():
    without = FAIR.partition(", expect")[0]
    assert said(without % 11, FAIR % 11) == ["added the expectation fair."]
    assert said(without % 12, FAIR % 12)[0].startswith("“Fair” is new. It is broken in 1 of 3 cases.")
    first, worst = said(FAIR % 11, (FAIR % 11).replace("60%", "55%"))
    assert first.startswith("“Fair” broke in 1 of 3 cases.")
    assert "60.0%" in worst


THOUSAND = """solve: false, grid: {a: 1..40, b: 1..25},
    measure: {hit: d100 <= 30 + a + %d * (a == 7 and b == 7), rare: d1000 <= b, prize: 500 * (d200 == 1) + d3},
    derive: {ratio: prize / hit, gap: hit - average(hit over b), typical: median(prize)},
    find: {best: {vary: b, highest: hit}}, expect: {near: hit >= (35 + a) / 100}"""


def test_a_thousand_simulated_cells_raise_no_alarm_and_a_real_move_is_found():
    """With 2,000 trials each side, a difference of chances near 40% has a standard error of 1.5 points."""
    before = version(THOUSAND % 0, 2000, seed=1)
    for trials, seed in [(2000, 2), (30, 3)]:
        found = changes(before, version(THOUSAND % 0, trials, seed))
        (one,) = found.studies
        assert (one.has_moves, one.finds) == (False, [])
        assert {change.turn for change in one.expectations} <= {"still broken"}
    found = moves(before, version(THOUSAND % 14, 2000, seed=4))
    assert {cell for cell, _ in found} == {"a=7, b=7"}
    assert [metric for _, metric in found] == ["hit", "ratio", "gap"]


def test_solving_what_was_simulated_moves_nothing_unless_the_rule_changed():
    study = "grid: {n: 1..30}, measure: {x: %s + n, big: d1000 == 1}, derive: {half: x / 2}"
    guessed = version(study % "2d6" + ", solve: false", 3000)
    assert moves(guessed, study % "2d6") == moves(study % "2d6", guessed) == {}
    assert len(moves(guessed, study % "d13")) == 30


def test_a_simulated_formula_counts_in_full_where_the_trials_are_the_same():
    study = "solve: false, measure: {x: d6}, derive: {worth: x / %d}"
    ((before, after),) = moves(version(study % 100, 100), version(study % 101, 100)).values()
    assert after / before == close("100/101")
    assert "rewrote worth" in said(version(study % 100, 100), version(study % 101, 100, seed=2))[0]


@pytest.mark.parametrize(("few", "many"), [(2, 2), (10, 10), (20, 100_000), (1000, 1000)])
@pytest.mark.parametrize("chance", [0.5, 0.02, 0.0005])
@pytest.mark.parametrize("is_chance", [True, False])
def test_false_alarms_are_no_more_frequent_than_is_promised(few, many, chance, is_chance):
    """A result of 0 or 1 is as lopsided as a mean can be. At this threshold, 200,000 tests may raise ten alarms."""
    rng, tests = np.random.default_rng(1), 200_000

    def sample(trials):
        share = rng.binomial(trials, chance, tests) / trials
        return Measured(share, np.sqrt(share * (1 - share) * trials / (trials - 1)), np.full(tests, trials))

    assert have_moved(sample(few), sample(many), is_chance, critical_z(1)).sum() <= 20


def test_a_change_to_ten_thousand_cells_fits_a_screen():
    study = "grid: {a: 1..100, b: 1..100}, measure: {%s}, expect: {low: m1 < 100}, "
    study += "find: {enough: {vary: b, first: m1 > 100}}"
    before, after = (study % ", ".join(f"m{n}: a + b + {n * more}" for n in range(1, 8)) for more in (1, 2))
    lines = said(before, after)
    assert len(lines) <= 16
    assert any("10,000 of 10,000 moved (and 3 more)" in line for line in lines)
