"""The race to 10,000: known values, a slow and plain solver, and the solver's own safeguards."""

from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from dicesweep import sweep
from dicesweep.cli import app
from dicesweep.common.errors import ConfigError
from dicesweep.config.load import cell_from_python
from dicesweep.models.builtin.ten_thousand.race import advice, finish, plans, scores, turns
from dicesweep.models.builtin.ten_thousand.race.rules import ME, Rules
from models.slow_race import SlowRace
from support import close, metric, refusal

STRATEGIES = ["optimal", "best_turn", "threshold"]
TWO_DICE = {1: 100, 2: 50, 22: 250}


def race(trials=0, **grid):
    return sweep({"model": "ten_thousand_game", "grid": grid}, trials=trials)


def rules_of(**settings):
    return Rules.of(cell_from_python("ten_thousand_game", **settings))


@pytest.fixture
def unsolved():
    """Nothing solved before the test is used in it, and nothing solved in it is used after."""
    caches = [scores.race_of, finish._finish, finish.winning, plans.planner_of]
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.mark.parametrize(
    ("rules", "win"),
    [
        ({}, 0.5704000911088),
        ({"opening": 500}, 0.5644010961601),
        ({"hot_dice": "none"}, 0.5822297979026),
        ({"last_turn": True}, 0.5620164771229),
        ({"hot_dice": "none", "opening": 500, "last_turn": True}, 0.5488134644953),
    ],
)
def test_known_chances_of_the_first_player(rules, win):
    tables = race(trials=5000, goal=1000, **rules)
    assert (metric(tables, "win"), metric(tables, "lose")) == (close(win), close(1 - win))


def test_behind_near_the_end_it_is_right_to_throw():
    grid = {"my_score": 9000, "their_score": 9500, "turn_total": 300, "dice_in_hand": 2}
    tables = sweep({"model": "ten_thousand_game", "grid": grid, "baseline": {"first_move": "bank"}}, trials=5000)
    assert metric(tables, "win") == close(0.2996491235286)
    assert metric(tables, "win", "baseline") == close(0.2899585614848)


def assert_equals_the_slow_solver(scoring, faces, horizon, trials, **rules):
    # Scores and totals fall on the steps of 50 and between them, where a last turn can be decided by 10 points.
    positions = {
        "my_score": [0, 110],
        "their_score": [0, 130, 420] if rules.get("last_turn") else [0, 130],
        "turn_total": [0, 175],
        "dice_in_hand": [1, rules["hand_size"]],
        "first_move": ["throw", "bank"],
    }
    grid = rules | {"scoring": {"own": scoring}, "die": "d{" + ",".join(map(str, faces)) + "}"}
    slow = SlowRace(scoring, faces, horizon=horizon, **rules)
    for row in race(**grid, **positions).summary.query("metric == 'win'").to_dict("records"):
        assert row["exact"] == pytest.approx(slow.win(**{name: row[name] for name in positions}), rel=0, abs=1e-13)
    race(trials, **grid, their_score=[0, 130], turn_total=25)  # raises if the simulation disagrees


@pytest.mark.filterwarnings("ignore:Banking less")
@pytest.mark.parametrize(("mine", "theirs"), list(product(STRATEGIES, repeat=2)))
@pytest.mark.parametrize(
    "rules",
    [
        {"hot_dice": "forced", "min_bank": 150},
        {"hot_dice": "none", "opening": 150, "min_bank": 200, "last_turn": True},
        {"opening": 160, "last_turn": True},
    ],
    ids=["forced", "none", "optional"],
)
def test_every_pair_of_strategies_equals_the_slow_solver(mine, theirs, rules):
    rules = rules | {"strategy": mine, "their_strategy": theirs, "hand_size": 2, "goal": 200, "bank_at": 100}
    horizon = 3500 if rules.get("hot_dice") == "forced" else 1000
    assert_equals_the_slow_solver(TWO_DICE, range(1, 7), horizon, 2000, **rules)


@pytest.mark.filterwarnings("ignore:Banking less")
@pytest.mark.parametrize("theirs", STRATEGIES)
def test_three_loaded_dice_equal_the_slow_solver(theirs):
    rules = {"their_strategy": theirs, "hand_size": 3, "goal": 275, "bank_with_dice": 1, "opening": 100}
    assert_equals_the_slow_solver({1: 100, 2: 50, "aaa": "150 * a"}, [1, 2, 2, 3, 4, 5, 6], 700, 2000, **rules)


def test_a_rare_loss_keeps_its_digits():
    # One die, and whoever first throws a 1 wins.
    tables = race(goal=100, hand_size=1, scoring={"ones": {1: 100}}, die="d{1:99999, 2}")
    miss = 1e-5
    assert metric(tables, "lose") == close(miss / (1 + miss))


def test_a_game_with_no_risk_is_won_by_the_first_player():
    tables = race(trials=200, goal=1000, die="d{1,5}", hot_dice=["optional", "forced"])
    assert tables.summary["exact"].tolist() == [1, 0, 1, 0]


def test_only_the_scores_that_can_still_come_are_solved_and_only_once(unsolved, monkeypatch):
    solved, solve = [], scores.Race._solve
    monkeypatch.setattr(
        scores.Race, "_solve", lambda self, pairs: (solved.extend(pairs.T.tolist()), solve(self, pairs))
    )
    position = {"goal": 10**9, "their_score": 10**9 - 100, "their_strategy": "threshold"}
    race(my_score=10**9 - 100, **position)
    race(trials=100, my_score=[10**9 - 150, 10**9 - 50], turn_total=[0, 50], **position)
    assert sorted(solved) == [[mine, theirs] for mine in (1, 2, 3) for theirs in (1, 2)]


def test_improving_one_player_at_a_time_gives_the_same_chances(unsolved, monkeypatch):
    monkeypatch.setattr(scores, "ROUNDS_TOGETHER", 0)
    assert metric(race(goal=1000), "win") == close(0.5704000911088)


def test_the_run_notices_a_keep_that_was_overlooked(unsolved, monkeypatch):
    monkeypatch.setattr(turns, "breadth_of", lambda *_: "richest")
    with pytest.raises(ConfigError, match="a change of move"):
        race(goal=1000, last_turn=True)


def test_the_run_notices_banking_too_soon(unsolved, monkeypatch):
    monkeypatch.setattr(turns, "_BANKING_TIE", 0.05)
    with pytest.raises(ConfigError, match="a change of move"):
        race(goal=1000)


def test_fixed_strategies_can_be_simulated_where_they_cannot_be_solved():
    grid = {"goal": 60_000, "my_score": 20_000, "strategy": "best_turn", "their_strategy": "threshold"}
    with pytest.raises(ConfigError, match="solve: false"):
        race(**grid)
    tables = sweep({"model": "ten_thousand_game", "grid": grid, "solve": False}, trials=100)
    assert metric(tables, "win", "simulated") > 0.9


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("{my_score: 10000}", "race is over"),
        ("{their_score: 10000}", "allow a last turn"),
        ("{goal: 100000}", "too large"),
        ("{scoring: {fine: {extends: family, 5: 51}}}", "steps of 1 point"),
        ("{goal: 500, min_bank: 1000000}", "too large"),
        ("{hot_dice: none, opening: 20000}", "cannot end"),
        ("{hand_size: 1, hot_dice: forced}", "cannot end"),
        ("{die: 'd{2,3}', hand_size: 2}", "cannot end"),
        ("{die: 'd{1,5}', last_turn: true}", "need never end"),
        ("{die: 'd{1,5}', strategy: best_turn}", "no bound"),
        ("{die: 1, hot_dice: forced, strategy: threshold, their_strategy: threshold}", "cannot end"),
        ("{dice_in_hand: 6, hand_size: 5}", "more than the hand_size"),
        ("{their_strategy: best}", "best_turn"),
    ],
)
def test_refusals(grid, cause):
    assert cause in refusal(f"{{model: ten_thousand_game, grid: {grid}}}")


def test_rules_of_thumb_that_never_bank_are_refused():
    # After three of a kind, two dice are left, and they cannot score.
    grid = {"scoring": {"threes": {"aaa": "100 * a"}}, "strategy": "threshold", "their_strategy": "threshold"}
    with pytest.raises(ConfigError, match="neither player ever banks"):
        race(goal=1000, bank_at=700, **grid)


@pytest.mark.parametrize(
    ("grid", "doubt"),
    [({"bank_at": [100, 200]}, "changes nothing"), ({"first_move": "bank", "opening": 100}, "ends the turn with")],
)
def test_doubts(grid, doubt):
    with pytest.warns(UserWarning, match=doubt):
        race(goal=100, **grid)


def test_advice_ranks_every_legal_move_as_the_slow_solver_does():
    settings = {"goal": 300, "opening": 200, "hot_dice": "none", "last_turn": True}
    slow = SlowRace(TWO_DICE, range(1, 7), 2, horizon=1000, **settings)
    ranked = advice.ranked_moves(rules_of(**settings, hand_size=2, scoring={"own": TWO_DICE}), 0, 100, [1, 2], 0)
    # Using both dice ends the turn below the opening, and one die alone may not be banked.
    expected = {
        ((1,), 1, 100): slow.win(0, 100, 100, 1, "throw"),
        ((2,), 1, 50): slow.win(0, 100, 50, 1, "throw"),
        ((1, 2), 0, 150): slow.banked(ME, 0, 100),
    }
    assert {tuple(move): win for move, win, _ in ranked} == close(expected)
    assert (np.diff([win for _, win, _ in ranked]) <= 0).all()


def test_just_short_of_the_goal_it_pays_to_throw_again():
    spans = advice.banking_spans(rules_of(), 9000, 9500)
    assert (spans[2], spans[5]) == ([(350, 900), (1000, None)], [(1000, None)])


def advise(words):
    return [" ".join(line.split()) for line in CliRunner().invoke(app, ["advise", *words.split()]).output.splitlines()]


def test_advise_plays_to_win_once_it_has_the_scores():
    *alone, note = advise("1 3 4 --turn-total 200")
    assert (alone[1], "ignores the race" in note) == ("1 bank 300 300.0", True)
    racing = advise("1 3 4 --turn-total 200 --me 9000 --them 9500")
    assert racing[1:] == ["1 throw 2 dice 300 30.0%", "1 bank 300 29.0%"]


def test_advise_does_not_say_bank_below_the_opening():
    assert advise("1 --hot-dice none --goal 1000 --opening 500")[1].startswith("1 score nothing 100 ")


def test_advise_in_a_last_turn_knows_that_a_tie_loses():
    ranked = advise("1 5 3 --me 9900 --them 10000 --last-turn")
    assert (ranked[1], ranked[-2:]) == ("1 5 bank 150 100%", ["1 bank 100 0%", "5 bank 50 0%"])
    assert "race is over" in advise("1 5 3 --me 9900 --them 10000")[0]
