"""Profiles, in the config and in spreadsheets as people save them."""

import codecs
import re

import pandas as pd
import pytest

from dicesweep import ConfigError, sweep
from dicesweep.config.load import load_config
from support import close, from_yaml, metric, refusal, rows, run_in_process, write_config

WARGAME = """
model: single_roll
grid:
  weapon:
    rifle: {shots: 4, strength: 4, damage: 1, cost: 10}
    cannon: {shots: 2, strength: 8, damage: d3, cost: 25, pierce: 2}
  target: {trooper: {toughness: 3, save: 5+}, walker: {toughness: 8, save: 3+}}
let:
  need: 4 - (weapon.strength > target.toughness) + (weapon.strength < target.toughness)
  shot: weapon.damage if d6 >= 3 and d6 >= need and d6 < target.save + weapon.pierce else 0
measure: {wounds: 'repeat(weapon.shots, shot)'}
derive: {per_point: wounds / weapon.cost, three_or_more: chance(wounds >= 3)}
"""
UNITS = """\
model: single_roll
grid: {unit: units.csv}
measure: {x: unit.damage + 10 * unit.save + 100 * unit.hit_points}
derive: {value: x / unit.cost}
"""
CLEAN = "Name,Damage,Save,Hit Points,Cost,Notes\nZoë,D6+1,3+,+2,2.5,any text\nogre,2,-,,10,\n"


@pytest.fixture
def load(tmp_path):
    """Saves a spreadsheet beside a config, and reads the config from elsewhere."""

    def load(sheet, config=UNITS):
        path = write_config(tmp_path, config)
        path.with_name("units.csv").write_bytes(sheet.encode() if isinstance(sheet, str) else sheet)
        return load_config(path)

    return load


def test_weapons_against_targets():
    result = sweep(from_yaml(WARGAME) | {"fractions": True, "baseline": {"weapon": "Rifle"}}, trials=2000)
    assert list(result.summary)[:3] == ["weapon", "target", "metric"]
    assert metric(result, "per_point", "fraction", weapon="cannon", target="walker") == "8/225"
    assert metric(result, "three_or_more", weapon="rifle", target="trooper") == close("14336/177147")
    assert metric(result, "per_point", "baseline", weapon="cannon", target="walker") == close("4/135")


def test_a_baseline_may_set_one_field():
    result = sweep(from_yaml(WARGAME) | {"baseline": {"weapon.pierce": 0}})
    assert metric(result, "wounds", "baseline", weapon="cannon", target="walker") == close("4/9")


def test_whole_labels_are_numbers_and_fields_may_use_each_other():
    levels = [{"level": {1: {"die": "d6 + level.bonus", "bonus": 2}}}, {"level": {5: {"die": "(level)d4"}}}]
    result = sweep({"model": "single_roll", "grid": levels, "measure": {"x": "level.die + 100 * level"}}, trials=100)
    assert result.summary["level"].dtype == "int64"
    assert list(result.summary["exact"]) == [close("211/2"), close("1025/2")]


def test_profiles_in_a_chain():
    study = """
    model: chain
    grid: {foe: {rat: {hp: 1, hit: 2}, orc: {hp: 3, hit: 4}}}
    start: {hp: foe.hp}
    step: {hp: hp - (d6 >= foe.hit)}
    until: {dead: hp <= 0}
    """
    assert list(rows(sweep(from_yaml(study), trials=500).summary, metric="rounds")["exact"]) == [close("6/5"), close(6)]


@pytest.mark.parametrize("baseline", [{}, {"rule": "disadvantage"}, {"saves": 5}])
def test_a_built_in_game_gives_what_its_parameters_would(baseline):
    tables = {"book": {}, "kind": {"rule": "advantage", "status": 1}, "frail": {"fails": 1}}
    study = {"model": "death_saves", "baseline": baseline}
    result = sweep(study | {"grid": {"group": tables, "saves": [2, 4]}}, trials=300).summary
    for label, fields in tables.items():
        plain = sweep(study | {"grid": {**fields, "saves": [2, 4]}}, trials=300).summary
        pd.testing.assert_frame_equal(rows(result, group=label).reset_index().loc[:, "saves":], plain.loc[:, "saves":])


def test_a_union_shows_what_its_profiles_set():
    grid = [{"label": "a", "table": {"kind": {"rule": "advantage"}}}, {"label": "b", "rule": "original"}]
    result = sweep({"model": "death_saves", "grid": grid, "outputs": "survive", "baseline": {"label": "b"}}).summary
    assert list(result["rule"]) == ["advantage", "original"]
    assert list(result["baseline"]) == [close("4761/8000")] * 2


def test_the_stored_study_can_be_run_again(load):
    stored = load(CLEAN, UNITS + "baseline: {unit: ogre}\nfind: {f: {vary: unit, closest: {value: 2}}}").studies[0]
    result = sweep(stored.as_config())
    assert list(result.summary["exact"]) == [close("469/2"), close("469/5"), 2, close("1/5")]
    assert set(result.found["unit"]) == {"ogre"}


def test_check_lists_what_is_left_out_and_unused(load):
    remarks = load(CLEAN, WARGAME.replace("damage: 1,", "damage: 1, pierse: 1,")).studies[0].remarks
    assert "In config, `weapon.pierce` is left out, and so is 0, for rifle." in remarks
    assert "In config, nothing uses `weapon.pierse`." in remarks


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (WARGAME.replace("weapon.shots,", "weapon.shot,"), "unknown field of weapon 'shot'. Did you mean 'shots'?"),
        (WARGAME.replace("weapon.cost", "weapon.cots"), "Did you mean 'cost'?"),
        (WARGAME.replace("weapon.cost", "weapon.damage + weapon"), "'weapon' does not hold numbers"),
        (WARGAME.replace("weapon.shots,", "weapon,"), "Use one of its fields"),
        (WARGAME.replace("shots: 4", "shots: 1..4"), "one value, not a range"),
        (WARGAME.replace("cost: 10", "cost: d6"), "'d6' is not a number"),
        (WARGAME.replace("{toughness: 3, save: 5+}", "3"), "'trooper' needs fields too"),
        (WARGAME + "baseline: {weapon: 3}", "unknown label '3'"),
        ("{model: death_saves, grid: {table: {a: {dc: 5}}, dc: 3}}", "`dc` is set twice, by table and by dc"),
        ("{model: death_saves, grid: {a: {a: {dc: 5}}, b: {b: {dc: 5}}}}", "`dc` is set twice"),
        ("{model: death_saves, grid: {table: {a: {rul: advantage}}}}", "Did you mean 'rule'?"),
        ("{model: death_saves, grid: {table: {a: {rule: advntage}}}}", "Did you mean 'advantage'?"),
        ("{model: ten_thousand, grid: {scorring: {mine: {extends: farkle, 1: 50}}}}", "Did you mean 'scoring'?"),
        ("{model: ten_thousand, grid: {t: {a: {hand_size: 3}}, dice_in_hand: 5}}", "hand_size=3"),
        ("{model: single_roll, grid: {dice: d6, a: missing.csv}}", "missing.csv: cannot read this file"),
        ("{model: single_roll, grid: {dice: d6, a: units.xlsx}}", "units.xlsx: cannot read this file"),
    ],
)
def test_refusals(study, message):
    assert message in refusal(study)


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a mark and CRLF": codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
    "Windows-1252 and CR": CLEAN.replace("\n", "\r").replace(",-,", ",–,").encode("cp1252"),
    "a title": "sep=;\nMy army, as of May; draft, 2, of, many, more, to, come\n;;;\n" + CLEAN.replace(",", ";"),
    "empty rows and columns": re.sub(r"(?m)^(.+?),(.*)$", r",\1,,\2,,\n,,,", CLEAN),
    "quotes and spaces": re.sub(r"[^,\n]+", r' " \g<0> "', CLEAN),
    "no name for the labels": CLEAN.replace("Name", ""),
    "anything in an unused column": CLEAN.replace("any text", '"1,5; 3-Jan\n=A1 ""x"" \t"'),
    "pasted, with an exponent": "```csv\n" + CLEAN.replace("2.5", "2.50E+00") + "```",
    "a short row": CLEAN.replace("10,\n", "10"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(load, saved):
    config = load(saved)
    units = config.studies[0].as_config()["grid"]["unit"]
    assert float(units["Zoë"].pop("cost")) == 2.5  # a fraction is shown as it was typed
    assert units == {
        "Zoë": {"damage": "d6+1", "save": "3", "hit_points": "2"},
        "ogre": {"damage": "2", "cost": "10"},
    }


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (CLEAN.replace("ogre", "ZOË"), "row 3, column A (Name): the label 'ZOË' repeats that of row 2"),
        (CLEAN.replace("Notes", "hit-points"), "row 1, column F: the header 'hit-points' repeats that of column D"),
        (CLEAN.replace("2.5", '"1,5"'), "row 2, column E (Cost): '1,5' has more than one reading"),
        (CLEAN.replace("2.5", "1,5"), "row 2, column G: this row has more cells than the header"),
        (CLEAN.replace(",", ";").replace("+2", "1,500"), "row 2, column D (Hit Points): '1,500' has more than one"),
        (CLEAN.replace(",", ";").replace("2.5", "1.500"), "row 2, column E (Cost): '1.500' could be a decimal or"),
        (CLEAN.replace("3+", "3-Jan"), "row 2, column C (Save): '3-Jan' is a date"),
        (CLEAN.replace("3+", "01/03/2024"), "row 2, column C (Save): '01/03/2024' is a date"),
        (CLEAN.replace("3+", "2024-01-03 00:00:00"), "row 2, column C (Save): '2024-01-03 00:00:00' is a date"),
        (CLEAN.replace("ogre", "02-Jan"), "row 3, column A (Name): '02-Jan' is a date"),
        (CLEAN.replace("3+", "1/2"), "row 2): this can be a fraction, and here it must be a whole number"),
        (CLEAN.replace("3+", "N/A"), "row 2, column C (Save): 'N/A' is neither a number nor dice"),
        (CLEAN.replace("ogre", ""), "row 3, column A (Name): this row has no label"),
        (CLEAN.replace("any", '"any'), 'row 2: a quote (") opens here'),
        (CLEAN + "Total,,,,12.5,", "row 4: 'Total' looks like a sum"),
        (CLEAN + CLEAN, "row 4, column A (Name): this row repeats the header"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_place(load, sheet, message):
    with pytest.raises(ConfigError, match=re.escape(f"units.csv, {message}")):
        load(sheet)


def test_a_spreadsheet_of_parameters(load):
    study = load(
        "Table,Rule,DC,Who\nbook,,10,x\nkind,Advantage,12+,y\n", "model: death_saves\ngrid: {t: units.csv}"
    ).studies[0]
    assert study.as_config()["grid"]["t"] == {"book": {"dc": 10}, "kind": {"rule": "advantage", "dc": 12}}


def test_ten_thousand_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (f"unit {n},d{4 + n % 3},{n},,2" for n in range(10_000))
    (tmp_path / "units.csv").write_text("\n".join(["name,damage,save,hit points,cost", *lines]))
    with pytest.warns(UserWarning, match=r"column D \(hit points\), is empty in rows 2 .* and 9,992 more"):
        result = sweep(from_yaml(UNITS))
    assert list(rows(result.summary, metric="value")["exact"]) == pytest.approx(
        [((5 + n % 3) / 2 + 10 * n) / 2 for n in range(10_000)]
    )


def test_an_edit_to_a_spreadsheet_recomputes_what_it_touches(tmp_path):
    config = write_config(tmp_path, UNITS + "split_by: unit\nplots: {}\ntrials: 50")

    def rerun(sheet):
        config.with_name("units.csv").write_text(sheet, encoding="utf-8")
        ran = [task.rule for task in run_in_process(config, tmp_path / "out").outdated]
        summary = pd.read_parquet(tmp_path / "out" / "tables" / "config" / "summary.parquet")
        return ran.count("compute"), "aggregate" in ran, list(rows(summary, unit="ogre")["exact"])

    assert rerun(CLEAN) == (2, True, [2, 0.2])
    assert rerun(CLEAN.replace("any text", "more")) == (0, False, [2, 0.2])
    assert rerun(CLEAN.replace(",10,", ",4,")) == (0, True, [2, 0.5])
    assert rerun(CLEAN.replace("ogre,2", "ogre,d4")) == (1, True, [2.5, 0.25])
