"""The solver's side of a round: what it forgets and merges, its choices, and the table that lists them."""

import pytest

import naive
from dicesweep import sweep
from dicesweep.solve.explore.explorer import Explorer
from language.naive_comparison import assert_same_results
from support import close, from_yaml, metric, rows


def chain(text):
    return {"model": "chain", **from_yaml(text)}


@pytest.fixture
def explorers(monkeypatch):
    """Those whose graphs were solved."""
    found, graph = [], Explorer.graph
    monkeypatch.setattr(Explorer, "graph", lambda self: found.append(self) or graph(self))
    return found


def piles(lines, cards='"1..3 with red", "1..3 with black"'):
    return chain(f"""
        decks: {{deck: [{cards}]}}
        piles: [hand, discard]
        start: {{x: 0}}
        until: {{over: rounds == 3}}
        measure: {{score: x}}
    """) | {"round": lines}


SETUP = chain("""
    start: {hp: 3, sword: 0}
    setup: |
      luck = d2
      sword = choose(no, yes)
      if not sword: hp += luck
    round: |
      brave = choose(no, yes)
      hp -= d2 if brave else 1
    until: {over: hp <= 0}
    totals: {gold: "(1 + sword) * (1 + brave)"}
    maximise: gold
""")
AGREEING = {
    "a choice in the setup": SETUP,
    "an opponent's choice in the setup": SETUP | {"opponent_chooses": {"sword": "yes"}},
    "choices in the setup alone": SETUP | {"round": "brave = d2 == 1\nhp -= 1"},
    "dice that are kept in the setup": SETUP | {"setup": "kept = choose_reroll(2d2)\nhp = kept\nsword = d2 - 1"},
    "cards that are only asked their colour": piles("discard += hand\nhand = draw(2, deck)\nx += discard.red"),
    "a pile of the best cards": piles("hand += top(draw(2, deck), 1)\nx += count(hand >= 3)"),
    "a pile of changed cards": piles("hand += each(c + 1 for c in draw(1, deck))\nx += count(hand >= 4)"),
    "cards beside listed ones": piles("hand += draw(1, deck)\nhand += {2}\nx += count(hand >= 2)"),
    "a card that is chosen for a pile": piles(
        "hand += choose_dice(draw(2, deck), 1)\nx = hand.red", '"1..3 with red", "1..3"'
    )
    | {"maximise": "score"},
    "a pile that is only read at the end": piles("hand += draw(1, deck)") | {"measure": {"score": "hand.black"}},
}


@pytest.mark.parametrize("name", AGREEING)
def test_it_agrees_with_the_naive_interpreter(name):
    study = AGREEING[name] | {"fractions": True}
    assert_same_results(study, sweep(study, trials=1000), naive.solve(study))


def test_a_deck_and_its_piles_keep_only_the_kinds_that_are_asked_about(explorers):
    """Three hands of five hold 15 / 13 aces on average."""
    study = piles(
        "discard += hand\nhand = draw(5, deck)\nx = count(hand == 1) + count(discard == 1)",
        ", ".join(f'"1..13 with {suit}"' for suit in ("clubs", "hearts", "spades", "diamonds")),
    )
    assert metric(sweep(study, trials=1000), "score") == close("15/13")
    assert explorers[-1].states.count < 50


def test_a_field_that_is_set_before_it_is_read_is_no_part_of_the_state(explorers):
    """A d20 beats another 19 times in 40."""
    study = chain("""
        teams: {all_of_them: {Ann: {hp: 1}, Bob: {hp: 1}}}
        start: {wins: 0}
        round: |
          for m in all_of_them: m.order = d20
          wins += all_of_them("Ann").order > all_of_them("Bob").order
        until: {over: wins == 2}
    """)
    assert metric(sweep(study, trials=1000), "rounds") == close("80/19")
    assert explorers[-1].states.count == 3


def test_a_round_is_cut_after_each_blow(explorers):
    study = chain("""
        start: {hp: 60}
        round: |
          weather = d2
          for i in 1..6: hp -= d6 + weather
        until: {over: rounds == 1}
        measure: {left: hp}
    """)
    assert metric(sweep(study, trials=1000), "left") == close(30)
    assert len(explorers[-1].layers) == 6


def test_the_policy_names_members_and_the_turns_of_a_loop():
    study = chain("""
        teams:
          party: {Knight: {blow: 2}, Archer: {blow: 1}}
          foes: {Orc: {hp: 2}, Rat: {hp: 1}}
        round: |
          for me in party:
            target = choose(m for m in foes if m.hp > 0)
            target.hp -= me.blow
        until: {won: all(m.hp <= 0 for m in foes)}
        minimise: rounds
        policy: true
    """)
    policy = sweep(study, trials=100).policy
    opening = rows(policy, me="Knight", **{"Orc's hp": 2, "Rat's hp": 1})
    assert opening[["branch", "best", "gain"]].to_numpy().tolist() == [[1, "Orc", 1]]
    assert set(rows(policy, me="Archer")["branch"]) == {2}


def test_the_policy_shows_a_roll_with_no_name_if_a_choice_turns_on_it():
    """Whoever goes first guesses who goes second. The order is rolled beforehand, so the guess is always right."""
    study = chain("""
        start: {right: 0}
        round: |
          turn = 0
          guess = 0
          for i in 1..3 by d6:
            turn += 1
            if turn == 1: guess = choose(1..3)
            if turn == 2: right = guess == i
        until: {over: rounds == 1}
        measure: {score: right}
        maximise: score
        policy: true
    """)
    tables = sweep(study, trials=100)
    assert metric(tables, "score") == close(1)
    assert set(tables.policy["best"]) == {"1", "2", "3"}
    assert not tables.policy.drop(columns=["best", "gain"]).duplicated().any()
