"""What the report says of a study before its results."""

import pytest

from dicesweep.config.load import load_config
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.present.wording.rules import rules
from dicesweep.present.wording.settings import settings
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
