"""A turn that many states share gives what listing it for each of them does."""

import pandas as pd
import pytest

import naive
from dicesweep import sweep
from dicesweep.common import limits, progress
from dicesweep.solve.choices import room, solver
from dicesweep.solve.choices.turns import plan, stage
from language.naive_comparison import assert_same_results
from support import from_yaml, metric, refusal

# Three boxes, with a bonus for the first two.
CARD = from_yaml("""
    model: chain
    start: {a: 1, b: 1, c: 1, upper: 0}
    let:
      first: 2d2
      hand: choose_reroll(first)
      box: choose(1..a, 2..2 * b, 3..3 * c)
      points: box * count(hand == box) if box <= 2 else 5 * (matches(hand) == 2)
      now: min(2, upper + points) if box <= 2 else upper
    step: {a: a - (box == 1), b: b - (box == 2), c: c - (box == 3), upper: now}
    until: {over: a + b + c == 0}
    totals: {score: points + 4 * (upper < 2 and now == 2), zeros: points == 0}
    measure: {bonus: upper == 2}
    maximise: score
""")


def card_with(**let):
    return CARD | {"let": CARD["let"] | let}


def rule(text):
    return {"model": "chain", **from_yaml(text)}


def boxes(dice="2d2", rerolls=1, count=3):
    """The same kind of game as lines, with the open boxes as a deck."""
    return rule(f"""
        decks: {{open: [1..{count}]}}
        start: {{upper: 0}}
        round: |
          hand = {dice}
          for i in 1..{rerolls}:
            hand = choose_reroll(hand)
          box = choose(b for b in open)
          joker = matches(hand) == size(hand) and count(open == highest(hand)) == 0
          open -= box
          points = box * count(hand == box) if box <= 2 else 4 * (joker or run(hand) == box - 1)
          if box <= 2 and upper < 2:
            upper = min(2, upper + points)
            if upper == 2: points += 3
        until: {{over: size(open) == 0}}
        totals: {{score: points}}
        maximise: score
    """)


SHARED = {
    "boxes in a deck": boxes(),
    "another box": boxes(count=4),
    "another die in the round": boxes(dice="3d2", count=2),
    "larger dice in the round": boxes(dice="2d3", count=2),
    "three rerolls": boxes(dice="d3", rerolls=3, count=2),
    "a score card": CARD,
    "a third die": card_with(first="3d2"),
    "other dice, and a limit on the reroll": card_with(first="2d3", hand="choose_reroll(first, 1)"),
    "a second reroll": CARD | {"let": {"zeroth": "d3"} | CARD["let"] | {"first": "choose_reroll(zeroth)"}},
    "dice that depend on the state": card_with(first="(1 + c)d2"),
    "points that depend on the state": card_with(
        points="box * count(hand == box) if box <= 2 else 5 * (matches(hand) == 2 or (hand == 3 and not a))"
    ),
    "the lowest score": {key: value for key, value in CARD.items() if key != "maximise"} | {"minimise": "score"},
    "a chance as the goal": CARD | {"maximise": "bonus"},
    "an opponent who sometimes picks the box": CARD | {"opponent_chooses": {"box": "c == 0"}},
    "an opponent who sometimes rerolls": CARD | {"opponent_chooses": {"hand": "first == 4 or a == 0"}},
    "options in an order that depends on the state": rule("""
        start: {n: 0, x: 1}
        let: {seen: d3, way: "choose(x, 3 - x, x)", roll: d2}
        step: {n: n + 1, x: roll}
        until: {over: n == 3}
        totals: {gold: "max(seen, roll)", ways: way}
        maximise: gold
    """),
    "a choice of the state's own cards": rule("""
        decks: {deck: [1, 2, 3]}
        start: {n: 0}
        let: {seen: d3, named: "choose_dice(left(deck), 1)", card: "draw(1, deck)"}
        step: {n: n + 1}
        until: {over: n == 2}
        totals: {score: named * (named == seen) + (named == card)}
        maximise: score
    """),
    "a roll after the last choice, and the fewest rounds": rule("""
        start: {hp: 7}
        let: {p: 2d3, kept: "choose_dice(p, 0..1)", hit: kept + 1 if size(kept) else d4}
        step: {hp: hp - hit}
        until: {won: hp <= 0}
        minimise: rounds
    """),
}


@pytest.fixture
def turns(monkeypatch):
    """Shares a turn however small the game is, and notes each that was solved."""
    solved, begin = [], stage.BestTurns.__init__
    monkeypatch.setattr(solver, "_WORTH_SHARING", 0)
    monkeypatch.setattr(solver, "_LARGE_ROUND", 0)
    monkeypatch.setattr(stage.BestTurns, "__init__", lambda *args: (solved.append(args[1].plan), begin(*args))[1])
    return solved


@pytest.mark.parametrize("name", SHARED)
def test_a_shared_turn_agrees_with_the_naive_interpreter(name, turns):
    study = SHARED[name] | {"fractions": True}
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))
    assert len(turns) == 1


def test_a_turn_may_begin_after_a_choice_among_the_states_options(turns, monkeypatch):
    monkeypatch.setattr(stage, "_MOST_LISTED", 50)  # enough to list a turn for each box, but not for each card
    study = CARD | {"let": {"box": CARD["let"]["box"]} | CARD["let"]}
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))
    assert [(own.first, own.last) for own in turns] == [(1, 2)]


def test_a_card_is_drawn_before_the_turn_that_it_scores(turns, monkeypatch):
    monkeypatch.setattr(plan, "_FEW_COLUMNS", 1)
    study = rule("""
        decks: {goals: [1, 2, 3]}
        round: |
          goal = draw(1, goals)
          hand = choose_reroll(2d3)
        until: {over: size(goals) == 1}
        totals: {score: goal * count(hand == goal + 0)}
        maximise: score
    """)
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))
    assert [len(own.before) for own in turns] == [1]


def test_a_turn_is_shared_though_the_first_round_alone_passes_the_limit(turns, monkeypatch):
    """Listed whole, the first round has over 100 moves."""
    monkeypatch.setattr(room, "LIMIT", room.LIMIT._replace(moves=100))
    study = boxes(dice="3d2", rerolls=2, count=2) | {"decks": {"open": [3, 4]}}
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))
    assert len(turns) == 1


def test_a_turn_may_end_before_a_choice_that_needs_both_the_state_and_the_dice(turns, monkeypatch):
    monkeypatch.setattr(stage, "_MOST_LISTED", 0)
    study = card_with(box="choose(1..a, 2..2 * b, 3..3 * (c and (hand > 2 or a + b == 0)))")
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))
    assert [(own.first, own.last) for own in turns] == [(0, 1)]


def test_a_game_with_loops_is_listed_instead(turns):
    study = rule("""
        start: {hp: 3}
        let: {p: 2d2, hand: choose_reroll(p)}
        step: {hp: hp - count(hand == 2)}
        until: {won: hp <= 0}
        minimise: rounds
    """)
    assert_same_results(study, sweep(study), naive.solve(study))
    assert not turns


def test_a_shared_turn_where_the_states_never_run_out(turns):
    """The game lasts 2 rounds on average, and the better of keeping or rerolling a d6 is worth 4.25."""
    study = rule("""
        start: {n: 0, over: 0}
        let: {first: d6, hand: choose_reroll(first)}
        step: {n: n + 1, over: d2 == 1}
        until: {caught: over}
        totals: {gold: hand}
        measure: {lasted: n}
        maximise: gold
    """)
    assert metric(sweep(study, trials=500), "gold") == pytest.approx(8.5, rel=1e-12)
    assert turns


def test_the_policy_table_is_the_same(monkeypatch):
    listed = sweep(CARD | {"policy": True}).policy
    monkeypatch.setattr(solver, "_WORTH_SHARING", 0)
    monkeypatch.setattr(solver, "_LARGE_ROUND", 0)
    pd.testing.assert_frame_equal(sweep(CARD | {"policy": True}).policy, listed)


def test_a_policy_that_is_too_long_to_list_is_refused(turns, monkeypatch):
    monkeypatch.setattr(room, "LIMIT", room.LIMIT._replace(moves=100))
    message = refusal(boxes(dice="3d2", rerolls=2) | {"decks": {"open": [3, 4]}, "policy": True})
    assert "too many situations to list. Leave `policy` out" in message
    assert not turns, "it is refused before it is solved"


def test_so_is_one_that_outgrows_the_limit_only_later(turns, monkeypatch):
    monkeypatch.setattr(room, "LIMIT", room.LIMIT._replace(moves=100))
    monkeypatch.setattr(room, "is_soon_too_large_to_list", lambda _: False)
    message = refusal(boxes(dice="3d2", rerolls=2) | {"decks": {"open": [3, 4]}, "policy": True})
    assert "can be found, but has too many situations to list. Leave `policy` out" in message


def upper_section(**more):
    boxes = range(1, 7)
    return {
        "model": "chain",
        "start": {f"b{box}": 1 for box in boxes},
        "let": {
            "first": "5d6",
            "second": "choose_reroll(first)",
            "hand": "choose_reroll(second)",
            "box": f"choose({', '.join(f'{box}..{box} * b{box}' for box in boxes)})",
        },
        "step": {f"b{box}": f"b{box} - (box == {box})" for box in boxes},
        "until": {"over": " + ".join(f"b{box}" for box in boxes) + " == 0"},
        "totals": {"score": "box * count(hand == box)"},
        "maximise": "score",
    } | more


def test_the_upper_section_of_yahtzee_and_its_progress(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN", 0)
    lines = []
    with progress.told_to(lines.append):
        tables = sweep(upper_section(), trials=500)
    assert metric(tables, "score") == pytest.approx(59.1632004354, abs=1e-10)
    assert "finding the best play: 63 of 63 states" in lines


def test_a_score_in_the_state_is_offered_totals(monkeypatch):
    monkeypatch.setattr(limits, "TURN_SECONDS", 0.05)
    study = upper_section(measure={"final": "points"}, maximise="final")
    study["start"]["points"], study["step"]["points"] = 0, "points + " + study.pop("totals")["score"]
    message = refusal(study)
    assert "points is only ever added to" in message
    assert "`totals`" in message
