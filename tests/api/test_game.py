"""`load` and `diff`, with sheets from DataFrames."""

import numpy as np
import pandas as pd
import pytest

from dicesweep import ConfigError, diff, load, sweep
from dicesweep.api import game as game_module
from support import close, from_yaml, say, write_config

CONFIG = """
title: Duels
trials: 0
constants: {crit_on: 20}
sheets:
  heroes: {file: heroes.csv, key: [class, level], replace: {none: 0}}
studies:
  damage:
    model: single_roll
    grid: {class: heroes.class, level: 1..2}
    constants:
      me: heroes(class, level)
    measure: {damage: me.dice + me.bonus}
    derive: {per_coin: damage / me.cost}
  crit:
    model: single_roll
    measure: {crit: d20 >= crit_on}
    expect: {rare: crit < 8%}
"""
HEROES = pd.DataFrame(
    {
        "Class": ["Rogue", "Rogue", "Monk", "Monk"],
        "Level": [1, 2, 1, 2],
        "Dice": ["d6", "2d6", "d4", "d8"],
        "Bonus": [1, 2, "none", 1],
        "Cost": [1, 2, 1, 2],
    }
)
WEAPON = {"model": "single_roll", "grid": {"weapon": "weapons"}, "measure": {"hit": "chance(weapon.aim)"}}


@pytest.fixture
def path(tmp_path):
    config = write_config(tmp_path, CONFIG)
    HEROES.to_csv(config.with_name("heroes.csv"), index=False)
    return config


@pytest.fixture
def computed(monkeypatch):
    """The names of the studies that have been computed."""
    names, compute = [], game_module.computed
    monkeypatch.setattr(game_module, "computed", lambda study: (names.append(study.name), compute(study))[1])
    return names


def test_a_study_is_computed_once_when_it_is_asked_for(path, computed):
    game = load(str(path))
    assert (game.studies, list(game), "crit" in game, computed) == (["damage", "crit"], ["damage", "crit"], True, [])
    assert game["damage"] is game["damage"]
    assert game["damage"].wide["damage"].tolist() == pytest.approx([4.5, 9, 2.5, 5.5])
    assert computed == ["damage"]
    assert sorted(file.name for file in path.parent.parent.rglob("*")) == ["config", "config.yaml", "heroes.csv"]


def test_an_unknown_study_is_a_key_error_with_the_nearest_name(path):
    with pytest.raises(KeyError, match="^unknown study 'damge'. Did you mean 'damage'?") as caught:
        load(path)["damge"]
    assert isinstance(caught.value, ConfigError)


@pytest.mark.parametrize("value", [19, "19", np.int64(19), 19.0])
def test_set_changes_a_constant_and_a_broken_expectation_warns_at_the_callers_line(path, value):
    game = load(path, set={"crit_on": value})
    with pytest.warns(UserWarning, match="“Rare” is broken") as caught:
        assert game["crit"].wide["crit"][0] == close("1/10")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("index", [None, "Class", ["Class", "Level"]])
def test_a_dataframe_takes_the_place_of_a_file_and_keeps_its_key_and_replace(path, index):
    path.with_name("heroes.csv").unlink()
    heroes = HEROES.assign(Dice="d10")
    game = load(path, sheets={"Heroes": heroes.set_index(index) if index else heroes})
    assert game["damage"].wide["damage"].tolist() == pytest.approx([6.5, 7.5, 5.5, 6.5])


def test_another_file_or_other_keys_may_be_given(path, tmp_path):
    HEROES.assign(Bonus=0).to_csv(tmp_path / "other.csv", index=False)
    assert load(path, sheets={"heroes": tmp_path / "other.csv"})["damage"].wide["damage"][0] == close(3.5)
    monks = load(path, sheets={"heroes": {"where": 'class == "Monk"'}})
    assert monks["damage"].wide["class"].tolist() == ["Monk", "Monk"]


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64"])
def test_a_frames_numbers_are_read_as_they_would_be_typed(dtype):
    """A gap makes pandas hold whole numbers as floats. Filtering leaves an index that means nothing."""
    aims = pd.Series([0.35, 1, None], [7, 3, 9], dtype)
    weapons = pd.DataFrame({"name": pd.Series(["Bow", "Axe", "Net"], aims.index), "aim": aims})
    game = load({"studies": {"aim": WEAPON | {"fractions": True}}}, set={"trials": 0}, sheets={"weapons": weapons})
    with pytest.warns(UserWarning, match="empty"):
        assert game["aim"].summary["fraction"].tolist() == ["7/20", "1/1", "0/1"]


def test_a_frame_may_stand_in_the_mapping_itself():
    weapons = pd.DataFrame({"aim": [1 / 3, 0.5]}, index=["Bow", "Axe"])
    for study in (WEAPON | {"sheets": {"weapons": weapons}}, WEAPON | {"grid": {"weapon": weapons}}):
        summary = sweep(study | {"fractions": True}).summary
        assert summary[["weapon", "fraction"]].to_numpy().tolist() == [["Bow", "1/3"], ["Axe", "1/2"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheets": {"heros": HEROES}}, "unknown sheet 'heros'. Did you mean 'heroes'?"),
        ({"sheets": {"heroes": HEROES[:0]}}, "the DataFrame 'heroes' is empty"),
        ({"sheets": {"heroes": HEROES.replace("2d6", "2d")}}, "the DataFrame 'heroes', row 2, column C (Dice)"),
        ({"sheets": HEROES}, "`sheets` is a mapping"),
        ({"set": {"crit": 19}}, "unknown top-level constant 'crit'. Did you mean 'crit_on'?"),
        ({"set": {"crit_on": [19, 20]}}, "have one value"),
    ],
)
def test_bad_input_is_refused_with_the_fix(path, options, message):
    with pytest.raises(ConfigError) as caught:
        load(path, **options)
    assert message in str(caught.value)


def test_diff_gives_the_commands_table_and_computes_only_what_differs(path, tmp_path, computed):
    with pytest.warns(UserWarning, match="“Rare” is broken"):
        changes = diff(load(path), load(path, set={"crit_on": 18}))
    assert changes.to_numpy().tolist() == [["crit", "", "crit", close(0.05), close(0.15), close(0.1)]]
    assert computed == ["crit", "crit"]
    say("diff", str(path), "--set", "crit_on=18", "--out", str(tmp_path / "diff"))
    pd.testing.assert_frame_equal(changes, pd.read_parquet(tmp_path / "diff" / "changes.parquet"))


@pytest.mark.parametrize(("column", "metrics"), [("Bonus", ["damage", "per_coin"]), ("Cost", ["per_coin"])])
def test_diff_sees_one_cell_of_a_frame(path, column, metrics):
    edited = HEROES.copy()
    edited.loc[3, column] = 4
    changes = diff(load(path), load(path, sheets={"heroes": edited}))
    assert (set(changes["cell"]), changes["metric"].tolist()) == ({"class=Monk, level=2"}, metrics)


def test_diff_of_equal_games_is_empty_and_keeps_its_columns(path):
    same = from_yaml(CONFIG)
    changes = diff(load(path), load(same, sheets={"heroes": HEROES}))
    assert (len(changes), list(changes)) == (0, ["study", "cell", "metric", "before", "after", "change"])
    assert same == from_yaml(CONFIG)
