"""What the report says of a study before its results."""

import pytest

from dicesweep.config.load import load_config
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.present.wording.rules import rules
from dicesweep.present.wording.settings import settings
from dicesweep.present.wording.sheets import sheets
from support import write_config

DAMAGE, SUPPORT = "Damage method", "Support method"
RULE_OF_THUMB = {"Total at which a rule of thumb banks", "Dice left at which a rule of thumb banks"}


def listed(folder, config):
    (study,) = load_config(write_config(folder, config)).studies
    return {setting.title for setting in settings(study)}


@pytest.mark.parametrize(
    ("study", "methods"),
    [
        ("", {DAMAGE, SUPPORT}),
        ("outputs: [win]", set()),
        ("outputs: [win, damage]", {DAMAGE}),
        ("outputs: [support]", {SUPPORT}),
        ("outputs: [win]\nderive: {twice: 2 * damage}", {DAMAGE}),
        ("outputs: [support]\ngrid: {method: {A: [0, 2]}}", {DAMAGE, SUPPORT}),
    ],
)
def test_a_method_is_listed_only_if_its_result_is_computed(tmp_path, study, methods):
    assert listed(tmp_path, f"model: opposed\n{study}") & {DAMAGE, SUPPORT} == methods


@pytest.mark.parametrize(
    ("study", "titles"),
    [
        ("grid: {goal: 500}", set()),
        ("grid: {goal: 500, strategy: [optimal, best_turn]}", set()),
        ("grid: {goal: 500, strategy: [optimal, best_turn, threshold]}", RULE_OF_THUMB),
        ("grid: [{goal: 500}, {goal: 500, their_strategy: threshold}]", RULE_OF_THUMB),
        ("grid: {goal: 500}\nbaseline: {strategy: threshold}", RULE_OF_THUMB),
    ],
)
def test_the_rule_of_thumb_is_listed_only_if_somebody_plays_by_it(tmp_path, study, titles):
    assert listed(tmp_path, f"model: ten_thousand_game\n{study}") & RULE_OF_THUMB == titles


def test_the_rules_hold_all_that_a_reader_needs_to_follow_the_results(tmp_path):
    config = """
model: single_roll
grid: {lands: [20, 24]}
decks: {library: {land: lands, spell: 60 - lands}}
let: {hand: "draw(7, library)"}
outcomes: {short: hand.land < 2, fine: otherwise}
derive:
  odds: fine / short  # as a bookmaker gives them"""
    (study,) = load_config(write_config(tmp_path, config)).studies
    lines = [line for paragraph in rules(study) for line in paragraph.lines]
    assert lines[1:] == ["short if hand.land < 2", "fine otherwise", "odds = fine / short"]
    assert any("land × lands; spell × (60 - lands)." in paragraph.text for paragraph in rules(study))


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_each_model_names_its_game_for_the_contents(name):
    title = model_class(name).game_title
    assert title
    assert (title == "10,000") == name.startswith("ten_thousand")


def test_sheets_and_profiles_are_tables_of_just_what_the_study_uses(tmp_path):
    config = """
model: single_roll
sheets: {heroes: heroes.csv}
grid: {class: [Rogue, Monk], foe: {rat: {ac: 12, loot: 3}, ogre: {ac: 15, dodge: 10%}}, level: 1..2}
where: level == 1 or foe == "ogre"
measure: {hit: d20 + heroes(class).to_hit >= foe.ac and not chance(foe.dodge)}"""
    path = write_config(tmp_path, config)
    path.with_name("heroes.csv").write_text("Class,To Hit,Secret\nRogue,+5,spy\nBard,+1,spy\nMonk,+4,spy\n")
    (study,) = load_config(path).studies
    assert [(sheet.title, sheet.table.headings, sheet.table.rows) for sheet in sheets(study)] == [
        ("Each foe", ["Foe", "AC", "Dodge"], [["rat", "12", ""], ["ogre", "15", "10%"]]),
        ("The sheet heroes", ["Class", "To hit"], [["Rogue", "+5"], ["Monk", "+4"]]),
    ]
    assert {setting.title: setting.lines for setting in settings(study)} == {
        "Class": ["Rogue; Monk"],
        "Foe": ["rat; ogre"],
        "Level": ["1; 2"],
        "Only where": ['level == 1 or foe == "ogre"'],
    }


def test_a_wide_sheet_is_cut_into_parts_that_fit_on_paper(tmp_path):
    fields = ", ".join(f"f{number}: {number}" for number in range(12))
    total = " + ".join(f"foe.f{number}" for number in range(12))
    config = f"model: single_roll\ngrid: {{foe: {{rat: {{{fields}}}}}}}\nmeasure: {{total: {total}}}"
    (sheet,) = sheets(load_config(write_config(tmp_path, config)).studies[0])
    assert [part.rows for part in sheet.parts] == [[["rat", *map(str, range(10))]], [["rat", "10", "11"]]]
