"""Words, members, rows and members' piles, which last from round to round. Each rule is worked out by hand."""

from fractions import Fraction

import pytest

from dicesweep import sweep
from support import close, from_yaml, metric, refusal

PLAYERS = "teams: {players: {Ann: {hp: 3}, Bo: {hp: 3, copies: 2}}}\n"


def played(text, rounds):
    return sweep(from_yaml(f"model: chain\nuntil: {{over: rounds == {rounds}}}\n{text}"), trials=300)


@pytest.mark.parametrize("first", ["fair", "'\"fair\"'", "light rain", "half-lit"])
@pytest.mark.parametrize(
    "rule",
    [
        'round: |\n  if d3 == 1: weather = "storm"\n',
        "step:\n  weather: ('storm' if d3 == 1 else weather)\n",
    ],
)
def test_a_name_of_the_state_holds_a_word(first, rule):
    tables = played(f'start: {{weather: {first}}}\n{rule}measure: {{dry: weather != "storm"}}', rounds=2)
    assert metric(tables, "dry") == close(Fraction(4, 9))


def test_a_word_of_the_state_is_looked_up_in_a_table():
    keys = "define: {after: {day: night, night: day}, cost: {day: 1, night: 10}}\nstart: {time: day, x: 0}\n"
    tables = played(keys + "round: |\n  x += cost(time)\n  time = after(time)\nmeasure: {paid: x}", rounds=3)
    assert metric(tables, "paid") == close(12)


def test_a_misspelt_axis_in_start_is_not_taken_for_a_word():
    study = {"model": "chain", "grid": {"health": 3}, "start": {"hp": "helth"}, "round": "hp -= 1"}
    assert "Did you mean 'health'?" in refusal(study | {"until": {"dead": "hp == 0"}})


def test_a_name_of_the_state_holds_a_member():
    """Two throws bring the potato back to the same copy half the time, and never leave it with the first catcher."""
    lines = "round: |\n  holder = pick(m for m in players if m != holder)\n  holder.hp -= 1\n"
    measures = 'measure: {back: holder == players("Bo"), least: min(m.hp for m in players)}'
    tables = played(f'{PLAYERS}start: {{holder: players("Bo")}}\n{lines}{measures}', rounds=2)
    assert (metric(tables, "back"), metric(tables, "least")) == (close(Fraction(1, 2)), close(2))


def test_nobody_in_start_is_no_word():
    lines = 'round: |\n  holder = pick(m for m in players)\nmeasure: {anns: holder == "Ann"}'
    assert metric(played(f"{PLAYERS}start: {{holder: nobody}}\n{lines}", rounds=1), "anns") == close(Fraction(1, 3))


def test_a_field_that_nobody_is_given_holds_what_the_lines_put_there():
    lines = """round: |
      me = players("Ann")
      target = me.grudge if me.grudge else pick(m for m in players if m != me)
      me.grudge = target
      me.grudge.hp -= 1
      target.mood = "sore"
    """
    measures = '\nmeasure: {least: min(m.hp for m in players), calm: sum(m.mood == "" for m in players)}'
    tables = played(PLAYERS + lines + measures, rounds=3)
    assert (metric(tables, "least"), metric(tables, "calm")) == (close(0), close(2))


def test_a_member_can_change_sides():
    lines = 'round: |\n  pick(m for m in players if m.team == "players").team = "ghosts"\n'
    tables = played(PLAYERS + lines + 'measure: {loyal: players("Bo").team == "players"}', rounds=2)
    assert metric(tables, "loyal") == close(Fraction(1, 3))


def test_a_name_of_the_state_holds_a_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms.csv").write_text("name,gold,door\nHall,1,Vault\nVault,d3,Crypt\nCrypt,10,Hall\n")
    keys = 'sheets: {rooms: rooms.csv}\nstart: {room: rooms("Hall"), gold: 0}\nmeasure: {loot: gold}\n'
    tables = played(keys + "round: |\n  gold += room.gold\n  room = rooms(room.door)\n", rounds=4)
    assert metric(tables, "loot") == close(14)


def test_the_policy_names_words_and_not_their_numbers():
    text = """start: {sky: fair, gold: 0}
round: |
  plan = choose("sail", "mend nets")
  if plan == "sail": gold += 3 if sky == "fair" else 0
  else: gold += 1
  sky = "fair" if d2 == 1 else "storm"
measure: {earned: gold}
maximise: earned
policy: true
"""
    tables = played(text, rounds=2)
    assert metric(tables, "earned") == close(5)
    assert set(zip(tables.policy["sky"], tables.policy["best"], strict=True)) == {
        ("fair", "sail"),
        ("storm", "mend nets"),
    }


def test_each_member_has_a_pile_of_its_own():
    """Ann is dealt the one gold card half the time. Else she steals it, from the right Bo, one time in two."""
    text = """decks: {deck: {gold: 1, lead: 3}}
piles: [players.hand]
setup: |
  for m in players:
    m.hand = draw(2 if m.name == "Ann" else 1, deck)
round: |
  victim = pick(m for m in players if m.name == "Bo")
  players("Ann").hand += draw(1, victim.hand)
measure: {rich: players("Ann").hand.gold, cards: sum(size(m.hand) for m in players)}
"""
    tables = played(PLAYERS + text, rounds=1)
    assert (metric(tables, "rich"), metric(tables, "cards")) == (close(Fraction(3, 4)), close(4))


@pytest.mark.parametrize(
    ("pile", "words"), [("player.hand", "Did you mean 'players'?"), ("players.hp", "a field under `teams` already")]
)
def test_a_faulty_pile_of_members_is_refused(pile, words):
    study = from_yaml(f"{PLAYERS}model: chain\nround: stop\nuntil: {{over: rounds == 1}}")
    assert words in refusal(study | {"piles": [pile]})


def test_a_members_cards_that_are_doubled_draw_a_warning():
    keys = "piles: [players.hand, players.deck]\n"
    with pytest.warns(UserWarning, match="add `m.hand = {}`"):
        played(PLAYERS + keys + "round: |\n  for m in players:\n    m.hand += 1\n    m.deck += m.hand\n", rounds=1)
