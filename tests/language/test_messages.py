"""A message names the true cause: the bracket, what a misplaced name is, or the row. A run prints no routine note."""

import pytest

from dicesweep import ConfigError, sweep
from dicesweep.cli.project import describe
from dicesweep.config.load import load_config
from dicesweep.language.syntax.parser import parse
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.remarks import remarks
from support import from_yaml, metric, refusal

CHAIN = """
model: chain
grid:
  n: 1..2
  unit: {hero: {armour: 2}, ogre: {armour: 1}}
  stance: {bold: 1, wary: 0}
  label: only
define: {"twice(x)": 2 * x}
decks: {pile: {1: 2, 2: 2}}
start: {hp: 3}
let: {hit: d2}
step: {hp: hp - hit}
until: {dead: hp <= 0}
measure: {wounds: 3 - hp}
outcomes: {messy: hp < 0, clean: otherwise}
derive: {pace: wounds / rounds}
"""
WHAT_IT_IS = {
    "unit": "'unit' is a profile",
    "hero": "'hero' is the label of one profile of `unit`",
    "hero.armour": "'hero' is the label of one profile of `unit`",
    "armour": "'armour' is a field of `unit`",
    "bold": "'bold' is a label of the axis `stance`",
    "label": "'label'",
    "twice": "'twice' is a definition",
    "pile": "'pile' is a deck",
    "hp": "'hp' is part of the state",
    "hit": "roll, not the state|a round's roll|entries of `let`|'hit' is an entry of `let`",
    "dead": "'dead' is an ending",
    "dead_round": "'dead_round' is the round",
    "rounds": "is a result",
    "wounds": "'wounds' is a measure",
    "messy": "'messy' is an outcome",
    "pace": "'pace' is a formula",
}
RESULTS = {"dead", "dead_round", "rounds", "wounds", "messy", "pace"}
# Each section, with those of the names above that it can use.
SEES = {
    "grid": set(),
    "define": set(),
    "decks": set(),
    "start": {"hp", "rounds"},
    "let": {"hp", "hit", "rounds"},
    "until": {"hp", "rounds"},
    "measure": {"hp", "wounds", "rounds"},
    "derive": RESULTS,
}


@pytest.mark.parametrize("section", SEES)
def test_a_name_in_the_wrong_place_is_told_what_it_is(section):
    for name in sorted(WHAT_IT_IS.keys() - SEES[section]):
        study, rule = from_yaml(CHAIN), f"{name} + 1"  # alone, it might be a word or a row
        study[section] |= {"define": {"f(y)": rule}, "decks": {"spare": {1: rule}}}.get(section, {"extra": rule})
        message = refusal(study)
        assert any(words in message for words in WHAT_IT_IS[name].split("|")), message
        assert "unknown" not in message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("step: {hit: 1}", "'hit' is an entry of `let`, not a state name."),
        ("let: {hit: 'draw(1, hp)'}", "'hp' is part of the state, from `start`, not a deck."),
        ("let: {hit: pile(1)}", "'pile' is a deck, not a function."),
        ("let: {hit: later, later: d2}", "'later' is not named yet"),
        ("{let: {hit: 'choose(1, 2)'}, maximise: pace}", "'pace' is a formula, from `derive`, not a goal."),
        ("outputs: [hit]", "'hit' is an entry of `let`, not an output. To get it as a result, name it in `measure`."),
        ("split_by: [wounds]", "'wounds' is a measure, not an axis."),
        ("baseline: {hp: 1}", "'hp' is part of the state, from `start`, not a parameter."),
        ("let: {hit: hpp}", "unknown name 'hpp'. Did you mean 'hp'?"),
        ("baseline: {n: n - 1}", "a baseline replaces n, so it cannot be worked out from n itself."),
        ("grid: {a: 1, b: a + 1, c: b + 1}", "'b' holds `a + 1`."),
        ("grid: {b: d6, c: b + 1}", "'b' holds dice."),
    ],
)
def test_a_name_of_the_wrong_kind(change, words):
    assert words in refusal(from_yaml(CHAIN) | from_yaml(change))


def test_a_parameter_in_a_built_in_games_dice():
    assert "'dc' is a parameter" in refusal("{model: death_saves, grid: {bonus: d4 + dc}}")


def test_the_baseline_that_is_offered_compares_neighbours():
    study = "{model: single_roll, grid: {n: 2..3, change: 0}, measure: {x: (n + change)d6}, baseline: {change: -1}}"
    assert metric(sweep(from_yaml(study)), "x", "delta", n=3) == pytest.approx(3.5)


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("max(d6, d8", 4, "Add the missing )"),
        ("(d6 + 1", 1, "Add the missing )"),
        ("max(d6, (d8 + 1, 3)", 9, "Add the missing )"),
        ("(d6 + 1 given d6 > 2", 1, "Add the missing )"),
        ("(n)d(6 + 1", 5, "Add the missing )"),
        ("2d{1, 2", 3, "Add the missing }"),
        ("max(d{1, 2)", 6, "Add the missing }"),
        ("d6 + 1)", 7, "closes nothing"),
    ],
)
def test_a_bracket_with_no_partner_is_pointed_at(text, column, words):
    with pytest.raises(ConfigError) as caught:
        parse(text)
    assert words in str(caught.value)
    assert str(caught.value).endswith(f"column {column}")
    assert "comma" not in str(caught.value)


def with_sheet(folder, sheet, rules):
    (folder / "w.csv").write_text(sheet, encoding="utf-8")
    (folder / "my.yaml").write_text(f"model: single_roll\ngrid:\n  w: w.csv\n{rules}", encoding="utf-8")
    return load_config(folder / "my.yaml")


@pytest.mark.parametrize(
    ("row", "rule", "cause"),
    [
        ("0,0", "(w.dice)d(w.sides)", "one side"),
        ("1,0", "6 / w.sides", "zero"),
        ("d1!,6", "w.dice", "never ends"),
        ("2d6 + 1,6", "highest(w.dice)", "total"),
        ("nope(d6),6", "w.dice", "unknown function"),
    ],
)
def test_a_mistake_of_one_row_names_that_row(tmp_path, row, rule, cause):
    good = "2d6,6" if "d" in row else "1,6"
    with pytest.raises(ConfigError) as caught:
        with_sheet(tmp_path, f"Name,Dice,Sides\naxe,{good}\n\nnet,{row}\nbow,{good}", f"measure:\n  x: {rule}")
    assert "w is 'net' (w.csv, row 4)" in str(caught.value)
    assert cause in str(caught.value)


def test_a_mistake_of_the_rules_blames_no_row(tmp_path):
    with pytest.raises(ConfigError, match="unknown name") as caught:
        with_sheet(tmp_path, "Name,Dice\naxe,d6\nbow,d8", "measure: {x: w.dice + nope}")
    assert "row" not in str(caught.value).partition("my.yaml")[2]


def test_a_mistake_of_one_profile_names_it():
    study = "{model: death_saves, grid: {table: {book: {saves: 3}, odd: {saves: 2, start_fails: 2}}}}"
    assert "table is 'odd'" in refusal(study)
    assert "of 'odd'" in refusal("{model: single_roll, grid: {w: {ok: {n: 1}, odd: {n: 2d}}}, measure: {x: w.n}}")


def test_a_mistake_that_only_solving_meets_names_its_profile():
    profiles = {f"w{sides}": {"sides": sides} for sides in range(1, 1501)}
    study = {"model": "single_roll", "grid": {"w": profiles}, "measure": {"x": "d6 / (w.sides - 777)"}}
    assert "w is 'w777'" in refusal(study)


def test_empty_cells_give_one_warning_for_each_column_that_is_used(tmp_path):
    sheet = "Name,Hits On,Pierce,Notes,Cost\nrifle,,-,,1\nlance,3,1,,\npike,,2"
    rules = "  foe: w.csv\nmeasure: {x: d6 + w.pierce >= w.hits_on + foe.hits_on}\nderive: {y: x * w.cost}"
    (study,) = with_sheet(tmp_path, sheet, rules).studies
    assert [(doubt.line.number, doubt.message.partition(", and so")[0]) for doubt in study.warnings] == [
        (3, "w.csv, column B (Hits On), is empty in rows 2 (rifle) and 4 (pike)"),
        (3, "w.csv, column E (Cost), is empty in rows 3 (lance) and 4 (pike)"),
    ]


@pytest.mark.parametrize(("fields", "words"), [("{pierse: 1}", "Did you mean `pierce`"), ("{pierce: ''}", "is empty")])
def test_a_field_that_seems_left_out_by_accident_is_warned_of(fields, words):
    profiles = {"a": {"pierce": 1}, "b": from_yaml(fields)}
    with pytest.warns(UserWarning, match=words):
        sweep({"model": "single_roll", "grid": {"w": profiles}, "measure": {"x": "w.pierce"}})


def test_routine_notes_are_kept_for_check(tmp_path, capsys):
    (tmp_path / "weapons.csv").write_text("Weapon,Shots,Damage,Notes\nrifle,2,d3,standard issue\n")
    config = tmp_path / "my.yaml"
    config.write_text(
        "model: single_roll\ngrid: {weapon: weapons.csv}\nmeasure: {wounds: 'repeat(weapon.shots, weapon.damage)'}"
    )
    plan = Plan(load_config(config, [f"output={tmp_path / 'out'}"]))
    assert remarks(plan, cores=1) == []
    describe(plan)
    said = capsys.readouterr().out
    assert "nothing uses `weapon.notes`" in said
    assert "afresh" in said
