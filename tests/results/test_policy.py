"""The policy table, and the policy in words."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

from dicesweep import sweep
from results.advice import words
from support import ROOT, close, from_yaml, metric, rows, run_in_process

LUCKY = ROOT / "config" / "examples" / "lucky-death-saves.yaml"


def one_roll(let, goal, **more):
    return {"model": "single_roll", "let": let, "measure": {"x": goal}, "maximise": "x", "policy": True, **more}


def test_a_row_for_each_cell_and_situation():
    let = {"unused": "d8", "Roll": "d(sides)", "again": "choose(no, yes) if roll > 1 else yes"}
    policy = sweep(one_roll(let, "d(sides) if again else roll", grid={"sides": [3, 4]})).policy
    assert list(policy.columns) == ["sides", "choice", "Roll", "best", "gain"]
    assert policy.to_numpy().tolist() == [
        [3, "again", 2, "no", 0],
        [3, "again", 3, "no", close(1)],
        [4, "again", 2, "yes", close(0.5)],
        [4, "again", 3, "no", close(0.5)],
        [4, "again", 4, "no", close(1.5)],
    ]


def test_an_opponent_gains_what_the_player_loses():
    study = one_roll({"a": "d2", "pick": "choose(a, 2, 5)"}, "pick", opponent_chooses={"pick": "yes"})
    assert sweep(study).policy[["a", "best", "gain"]].to_numpy().tolist() == [[1, "1", 1], [2, "2", 3]]


def test_a_forced_move_has_no_gain():
    policy = sweep(one_roll({"a": "d2", "pick": "choose(1..a)"}, "pick")).policy
    assert policy["gain"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("dice", "goal", "hand", "best"),
    [
        ("3d6", "b", "1 4 6", "1"),
        ("3d6", "b", "4 5 6", "none"),
        ("3d6", "count(b >= 5)", "..4 ..4 5..", "..4 ..4"),
        ("2d{hit, crit, blank}", "b.hit", "other hit", "other"),
        ("pool(d4, d8)", "b", "3 on d4, 3 on d8", "3 on d8"),
    ],
)
def test_hands_are_told_apart_as_far_as_the_rules_do(dice, goal, hand, best):
    policy = sweep(one_roll({"a": dice, "b": "choose_reroll(a)"}, goal)).policy
    assert list(rows(policy, a=hand)["best"]) == [best]


def test_no_name_takes_another_column():
    let = {"best": "d2", "pick": "choose(1, 2)"}
    policy = sweep(one_roll(let, "pick == best + die", grid={"die": "d2 - 1"})).policy
    assert sorted(policy.columns) == ["best", "best_seen", "choice", "die", "die_seen", "gain"]


def test_there_is_no_table_unless_it_is_asked_for():
    with pytest.raises(AttributeError, match="policy: true"):
        _ = sweep(one_roll({"a": "choose(1, 2)"}, "a", policy=False)).policy


def test_the_workflow_writes_what_sweep_gives(tmp_path):
    study = from_yaml(LUCKY.read_text())["studies"]["lucky"]
    run_in_process(LUCKY, tmp_path, "trials=200")
    result, folder = sweep(study), tmp_path / "tables" / "lucky"
    pd.testing.assert_frame_equal(pq.read_table(folder / "policy.parquet").to_pandas(), result.policy)
    assert len(pd.read_csv(folder / "policy.csv")) == len(result.policy)
    assert metric(result, "survive", "delta", luck=1, play="best play") > 0


def test_a_threshold_in_words():
    study = one_roll(
        {"roll": "d20", "again": "choose(no, yes)"}, "(d20 if again else roll) >= dc", grid={"dc": [10, 15]}
    )
    assert words(study) == [
        "With DC 10: for again, choose yes when roll is 9 or less, and no when roll is 10 or more.",
        "With DC 15: for again, choose yes when roll is 14 or less, and no when roll is 15 or more.",
    ]


def test_rerolls_in_words_are_said_once_for_all_the_cells():
    study = one_roll({"a": "(n)d6", "b": "choose_reroll(a)", "c": "choose_reroll(b)"}, "c", grid={"n": [2, 3]})
    assert words(study) == [
        "For b, reroll just the dice of a that show 1, 2, 3 or 4.",
        "For c, reroll just the dice of b that show 1, 2 or 3.",
    ]


def test_words_for_only_some_of_the_cells_say_so():
    said = words(one_roll({"a": "choose(1..n)"}, "a", grid={"n": "1..13"}))
    assert said[-2:] == ["With n = 12: for a, always choose 12.", "The policy table has the rest."]


def test_every_cell_is_read():
    let = dict.fromkeys("abc", "choose(no, yes)")
    assert words(one_roll(let, "a * (271 - 2 * n) + b + c", grid={"n": "1..140"})) == [
        "With n from 1 to 135: for a, always choose yes.",
        "For b, always choose yes.",
        "For c, always choose yes.",
        "With n from 136 to 140: for a, always choose no.",
    ]


def test_cells_that_no_range_describes_are_listed():
    said = words(one_roll({"a": "choose(no, yes)"}, "a == (n == m)", grid={"n": "1..3", "m": "1..3"}))
    assert said[0] == "With n = 1, m = 1; or n = 2, m = 2; or n = 3, m = 3: for a, always choose yes."
    assert said[1].endswith("or n = 2, m = 3; and in 2 more cases in the policy table: for a, always choose no.")


def test_a_tie_that_was_broken_to_end_the_game_is_part_of_the_advice():
    study = """{model: chain, start: {aimed: 0, hit: 0, shots: 0}, let: {aim: "choose(no, yes)"}, policy: true,
        step: {aimed: aim, hit: not aim and d20 + 2 * aimed > 10, shots: 1 - aim},
        until: {win: hit, lose: shots}, maximise: win}"""
    assert words(from_yaml(study)) == ["For aim, choose yes when aimed is 0, and no when aimed is 1."]


def test_the_opponents_play_is_told_apart():
    study = one_roll({"a": "d2", "pick": "choose(1, 2)"}, "pick", opponent_chooses={"pick": "a == 1"})
    assert words(study) == [
        "For pick on your side, always choose 2.",
        "For pick on the opponent's side, always choose 1.",
    ]


@pytest.mark.parametrize("ending", ["won", "won and d2 == 1"])
@pytest.mark.parametrize("first", [0, 1])
def test_the_winner_does_not_count_on_the_loser_to_end_the_game(first, ending):
    study = f"""{{model: chain, start: {{turn: {first}, won: 0}}, let: {{stop: "choose(no, yes)"}}, policy: true,
        step: {{turn: 1 - turn, won: stop}}, until: {{over: won}}, measure: {{x: {ending}}}, maximise: x,
        opponent_chooses: {{stop: turn}}}}"""
    assert list(rows(sweep(from_yaml(study)).policy, turn=0)["best"]) == ["yes"]


def test_the_choices_of_one_entry_are_told_apart():
    study = one_roll({"a": "d3", "pick": "choose(1, 2) if a == 1 else choose(3, 4)"}, "pick")
    assert sweep(study).policy.drop(columns=["gain", "choice_seen"]).to_dict("list") == {
        "choice": ["pick", "pick"],
        "branch": [1, 2],
        "best": ["2", "4"],
    }
    assert words(study) == ["For pick (branch 1), always choose 2.", "For pick (branch 2), always choose 4."]


@pytest.mark.parametrize(
    ("let", "goal", "advice"),
    [
        ({"a": "3d6", "b": "choose_reroll(a)"}, "count(b >= 5)", "reroll just the dice of a that show 4 or less"),
        ({"a": "13d2", "b": "choose_reroll(a)"}, "b", "reroll just the dice of a that show 1"),
        ({"a": "2d6", "b": "choose_dice(a)"}, "b", "pick all of a"),
    ],
)
def test_dice_in_words(let, goal, advice):
    assert words(one_roll(let, goal)) == [f"For b, {advice}."]


def test_a_second_name_in_words():
    study = from_yaml(LUCKY.read_text())["studies"]["lucky"] | {"plots": {}}
    study["grid"]["luck"] = 1
    assert words(study) == [
        "For spend, where failed is 0 or 1, choose yes when save is 1, and no when save is 2 or more; "
        "where failed is 2, choose yes when save is 9 or less, and no when save is 10 or more."
    ]


def test_no_rule_is_made_up_where_there_is_none():
    study = one_roll({"a": "d20", "b": "d20", "guess": "choose(0..6)"}, "guess == (a + b) % 7")
    assert words(study) == ["For guess, there is no simple rule: look up a and b in the policy table."]
