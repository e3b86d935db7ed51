"""Formulas see constants, the fields of rows, and words."""

import re
from pathlib import Path

import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.results.answers.sentences import answers
from dicesweep.results.formulas import window
from dicesweep.run.plan.plan import Plan
from support import from_yaml, refusal, rows, tables_of, warned

CLASSES = """\
class,level,hp,role,dice,cost
Fighter,1,10,tank,d10,2.5
Fighter,2,16,tank,d10,
Rogue,1,8,striker,d6,1
Rogue,2,12,striker,2d6,3
"""
TEXT = """
model: single_roll
sheets: {classes: {file: classes.csv, key: [class, level]}}
grid:
  class: classes.class
  level: 1..2
  weapon: {axe: {die: d12, kind: heavy, size: 2}, bow: {die: d8, kind: light, size: long}}
  luck: {none: d1}
constants:
  me: classes(class, level)
  rival: classes("Rogue", level)
  target: 45%
  half: (level + 4) / 2
  limit: 30% * level
  mode: hard
  extra: d6
measure: {hit: d20 + luck > 11, damage: me.dice + weapon.die}
fractions: true
"""
STUDY = from_yaml(TEXT)


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("classes.csv").write_text(CLASSES)


def derived(study, formula, column="exact", **where):
    return list(rows(sweep(study | {"derive": {"x": formula}}, trials=0).summary, metric="x", **where)[column])


@pytest.mark.parametrize(
    ("formula", "fractions"),
    [
        ("hit - target", "1/20 1/20 1/20 1/20"),
        ("me.hp / 3", "10/3 16/3 8/3 4/1"),
        ("half", "2/1 3/1 2/1 3/1"),  # a constant rounds down, as in a rule
        ("classes(class, 1).cost + limit", "14/5 31/10 13/10 8/5"),
        ('hit if class == "rogue" and mode != "Fighter" else 0', "0/1 0/1 1/2 1/2"),
        ("(me == rival) + 2 * (me.role == 'tank')", "2/1 2/1 1/1 1/1"),
        ('(weapon == "bow") + (weapon.kind == "light") + (weapon.size == "long") + (luck == "none")', "4/1 " * 4),
        ("chance(damage >= me.hp)", "11/20 3/40 9/16 1/2"),  # 44 and 6 of 80, 27 of 48, and half
        ("me.hp - min(me.hp over level)", "0/1 6/1 0/1 4/1"),
    ],
)
def test_values(formula, fractions):
    assert derived(STUDY, formula, "fraction", weapon="bow") == fractions.split()


@pytest.mark.parametrize(
    ("formula", "baseline", "values"),
    [
        ("me.hp", {"class": "Rogue"}, [8, 12, 8, 12]),
        ("limit", {"level": 1}, [0.3] * 4),
        ("target", {"target": "50%"}, [0.5] * 4),
        ('weapon == "axe"', {"weapon": "axe"}, [1] * 4),
    ],
)
def test_a_baseline_moves_them(formula, baseline, values):
    assert derived(STUDY | {"baseline": baseline}, formula, "baseline", weapon="bow") == values


def test_lists_of_grids_dropped_cells_and_built_in_games():
    grids = from_yaml("{model: single_roll, grid: [{who: Al}, {k: 7}], constants: {k: 3}, measure: {y: d6}}")
    assert derived(grids, "k") == [3, 7]
    assert str(derived(grids, 'who == "Al"')) == "[1.0, nan]"
    sparse = STUDY | {"grid": STUDY["grid"] | {"level": "1..3"}, "where": 'level + (class == "Rogue") <= 2'}
    assert derived(sparse, "me.hp", weapon="bow") == [10, 16, 8]
    saves = from_yaml("{model: death_saves, grid: {rule: [original, advantage], dc: 9}, constants: {k: dc * saves}}")
    assert derived(saves, 'k if rule == "advantage" else 0') == [0, 27]


def test_a_verdict_is_given_along_just_the_axes_that_a_constant_follows():
    tests = {"sturdy": 'class == "Fighter" or me.hp >= 10', "likely": "limit <= hit", "fixed": "target <= hit"}
    tables, warnings = warned(STUDY | {"expect": tests})
    sturdy = rows(tables.expected, expect="sturdy")
    assert (list(sturdy["value"]), sturdy["weapon"].isna().all()) == ([10, 16, 8, 12], True)
    assert list(sturdy["verdict"]) == ["holds", "holds", "broken", "holds"]
    assert set(tables.expected["value"][len(sturdy) :]) == {0.5}
    assert "Rogue, level 1: me HP is 8, 2 under 10." in warnings[0]
    assert "hit is 50.0%, 10.0 points under limit (60.0%)." in "".join(warnings)


def test_an_empty_cell_that_only_a_formula_uses_draws_the_warning():
    assert "column F (cost), is empty in row 3 (Fighter 2)" in warned(STUDY | {"derive": {"x": "me.cost"}})[1][0]


def test_editing_what_only_a_formula_reads_remakes_the_tables_and_solves_nothing(monkeypatch):
    monkeypatch.setattr(window, "ROWS_AT_ONCE", 9)
    (config := Path("game.yaml")).write_text(TEXT)
    tables_of(config, "out", "trials=0")
    config.write_text(TEXT + """derive: {x: 'me.hp if weapon == "axe" and luck == "none" else 0'}""")
    for hp in (16, 17):
        Path("classes.csv").write_text(CLASSES.replace("16", str(hp)))
        assert "compute" not in {task.rule for task in Plan(load_config(config, ["output=out", "trials=0"])).outdated}
        tables_of(config, "out", "trials=0")
        assert re.search(
            rf"Fighter,2,axe,none,x,{hp}\b", Path("out/tables/game/summary.csv").read_text().replace('"', "")
        )


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("me.dice", "`me.dice` holds dice, and a formula rolls no dice."),
        ("extra", "`extra` holds dice"),
        ("me", "`me` is a row, so name one of its fields"),
        ("me.role + 1", "`me.role` is a word, so a formula can only compare it"),
        ("weapon.kind", "'weapon.kind' does not hold numbers"),
        ("class", 'It can be compared with a word, as in class == "Fighter".'),
        ('"Rogue"', "a word can only be compared"),
        ('hit == "Rogue"', "'hit' is a result"),
        ('class == "Rouge"', "Did you mean 'Rogue'?"),
        ("targt", "Did you mean 'target'?"),
        ("me.hpp", "Did you mean 'hp'?"),
        ("classes(class, 3).hp", "classes has no row for class Fighter, level 3."),
    ],
)
def test_refusals(formula, message):
    assert message in refusal(STUDY | {"derive": {"x": formula}})


def test_a_shared_definition_is_not_reached_by_a_formulas_function_of_its_name():
    text = "define: {average(x): oops}\nstudies: {a: {model: single_roll, grid: {n: 1..2}, measure: {x: d6 + n}, %s}}"
    (config := Path("game.yaml")).write_text(text % "derive: {y: average(x over n)}")
    assert load_config(config).studies[0].written.define == ()


def test_a_find_along_fractions_knows_their_order_and_their_edges():
    study = "{model: single_roll, grid: {p: %s}, measure: {hit: chance(p)}, find: {it: {vary: p, %s}}, plots: {}}"
    for number, (values, way, sentence) in enumerate(
        [
            (
                "10%..50% step 10%",
                "highest: hit",
                "It: p 50% (hit 50.0%; next is p 40%, 10.0 points behind; at the edge",
            ),
            ("[0.1, 0.2, 0.3, 0.4]", "first: 15% < hit < 35%", "It: p 0.2 (but not at p 0.4)."),
        ]
    ):
        (config := Path(f"find{number}.yaml")).write_text(study % (values, way))
        (read,) = tables_of(config, "out", "trials=0").config.studies
        assert answers(read, Path("out/tables", read.name))[0].sentences[0].startswith(sentence)
