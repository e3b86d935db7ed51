"""A mistake in a round is reported at its own line of the file, with the fix. A likely slip draws a warning."""

import re
import textwrap

import pytest

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from support import refusal

GAME = """\
model: chain
grid: {n: 2..3}
constants: {bonus: 2}
decks: {deck: {copper: 3, gold: 2}, numbers: [1..4]}
piles: [hand, discard]
teams:
  party: {Knight: {hp: 9, kind: brave}}
  foes: {Orc: {hp: 4, copies: n}}
start: {hp: 5}
until: {over: rounds == 2}
"""
ROUND = GAME.count("\n") + 1  # the line of `round:`


def loaded(tmp_path, text):
    (path := tmp_path / "game.yaml").write_text(GAME + text, encoding="utf-8")
    return load_config(path)


def block(lines):
    return "round: |\n" + textwrap.indent(lines, "  ") + "\n"


def assert_refused(tmp_path, text, line, words):
    with pytest.raises(ConfigError) as caught:
        loaded(tmp_path, text)
    message = str(caught.value)
    assert f"game.yaml:{ROUND + line}: " in message
    assert words in message
    assert message.count("game.yaml") == 1, "one slip gives one message"


# The lines of a round, which of them is at fault, and what is said.
MISTAKES = [
    ("hp -= 1\nif hp > 2\n  hp -= 1", 2, "needs a colon at its end: `if hp > 2:`"),
    ("if hp:\n  hp = 1\nelse\n  hp = 2", 3, "needs a colon at its end: `else:`"),
    ("for m in foes\n  m.hp -= 1", 1, "needs a colon"),
    ("if hp > 2 then\n  hp = 1", 1, "a colon in place of `then`"),
    ("if hp > 2:\nhp -= 1", 2, "must be indented further"),
    ("hp -= 1\n  hp -= 1", 2, "indented further than its neighbours"),
    ("if hp:\n    hp -= 1\n  hp -= 2", 3, "lines up with no line above"),
    ("if hp: hp -= 1\n  hp -= 2", 2, "a line after its colon already"),
    ("if hp:\n\thp -= 1", 2, "with a tab"),
    ("# first\n\nif hp = 2:\n  hp -= 1", 3, "write `hp == 2`"),
    ("for m in foes if m.hp = 0:\n  hp -= 1", 1, "write `for m in foes if m.hp == 0`"),
    ("hp = 1 if hp = 2 else 0", 1, "write `1 if hp == 2 else 0`"),
    ("hp == 2", 1, "write `hp = 2`"),
    ("hp: hp - 1", 1, "write `hp = hp - 1`"),
    ("hp - 1", 1, "write `hp -= 1`"),
    ("hp *= n + 1", 1, "Write `hp = hp * (n + 1)`"),
    ("hp -= 1; hp -= 2", 1, "no semicolon"),
    ("a, b = 1, 2", 1, "sets one name"),
    ("else:\n  hp = 1", 1, "has no `if`"),
    ("if hp:\n  hp = 1\nelse if hp:\n  hp = 2", 3, "write `elif`"),
    ("if hp: if hp: hp = 1", 1, "only a simple line"),
    ("while hp > 0:\n  hp -= 1", 1, "Rounds repeat by themselves"),
    ("for m in foes:\n  break", 2, "write `stop`"),
    ("for i in range(3):\n  hp -= 1", 1, "`for i in 1..3:`"),
    ("for each m in party:\n  m.hp -= 1", 1, "a loop is written like this"),
    ("for m in party, foes:\n  m.hp -= 1", 1, "joined with a plus"),
    ("for m in party + fose:\n  m.hp -= 1", 1, "Did you mean 'foes'?"),
    ("for m in party + party:\n  m.hp -= 1", 1, "same team twice"),
    ("hp -= max(0, d6\nhp -= 1", 1, "never closed"),
    ("__import__('os').getcwd()", 1, "sets nothing"),
    ("hp = __import__('os')", 1, "unknown function"),
    ("for m in foes:\n  hp -= m.hpp", 2, "unknown field 'hpp'. Did you mean 'hp'?"),
    ("for m in foes:\n  m.hpp -= 1", 2, "unknown field 'hpp'. Did you mean 'hp'?"),
    ('hp -= party("Night").hp', 1, "Did you mean 'Knight'?"),
    ('if party("Knight").kind == "bravo": hp = 1', 1, "Did you mean 'brave'?"),
    ("if d6 > 3:\n  x = 1\nhp -= x", 3, "'x' is not set on every way"),
    ("for m in foes if m.hp > 0:\n  x = 1\nhp -= x", 3, "'x' is not set on every way"),
    ("hp -= x\nx = 1", 1, "'x' is not set yet"),
    ("hpp -= 1", 1, "Did you mean 'hp'?"),
    ("if hp:\n  x = 1\nelse:\n  x = pick(m for m in foes)\nhp -= x.hp", 5, "a different kind of thing"),
    ("n = 3", 1, "'n' is an axis or a constant"),
    ("bonus += 1", 1, "'bonus' is an axis or a constant"),
    ("party = 1", 1, "'party' is a team"),
    ("for n in 1..3:\n  hp -= n", 1, "already taken"),
    ("hp.max = 3", 1, "'hp' is no member"),
    ("for i in 1..1000000:\n  hp -= 1", 1, "limit of 1,000"),
    ("for i in 1..900:\n  for j in 1..900:\n    hp -= 1", 2, "limit of 20,000 turns"),
    ("held = draw(2, deck)\nheld += draw(1, deck)", 2, "`piles: [held]`"),
    ("hp += draw(2, numbers)", 1, "List it under `piles`"),
    ("hp = draw(2, deck)", 1, "list a name under `piles`"),
    ("held = draw(2, deck)\ngone = draw(1, held)", 2, "list it under `piles`"),
    ("hand += {silver}\nhp -= hand.silvr", 2, "Did you mean 'silver'?"),
    ("hand += {2d6, d4}", 1, "Write `2d6 + d4`"),
    ("hp -= first(m for m in foes)", 1, "is a member. Use one of its fields"),
    ("hp = first(m for m in foes)", 1, "start it as `nobody`"),
    ('hp = "low"', 1, "give it a word to start with"),
    ("hp = foes", 1, "cannot hold a team"),
    ('party("Knight").kind = 2', 1, "holds a word, and this is a whole number"),
    ('party("Knight").kind += 1', 1, "+= is for numbers"),
    ("for m in foes: m.hp = m", 1, "leave it out under `teams`"),
    ("for m in foes:\n  m.mark = m\n  m.mark = d6", 3, "holds a member"),
    ('for m in foes:\n  m.mood = "calm"\n  if m.mood == "clam": stop', 3, "Did you mean 'calm'?"),
    ('way = choose("left", 2)', 1, "the first option is a word"),
    ("for m in foes:\n  m.cards += draw(1, numbers)\n  hp = highest(m.cards)", 3, "list a name under `piles`"),
    ("hp -= size(foes)", 1, "sum(1 for m in foes)"),
    ("hp -= count(m.hp > 0 for m in foes)", 1, "sum(1 for x in"),
    ("target = pick(foes)", 1, "as in pick(m for m in"),
    ("target = pick(m for m in foes)\nif target is nobody: stop", 2, "`if not target:`"),
    ("target = pick(m for m in foes)\nif target == none: stop", 2, "`if not target:`"),
    ("hp -= 1 + choose(1, 2)", 1, "whole right side"),
    ("hp -= 1.5", 1, "floor(1.5)"),
    ("for m in foes: m.cards += draw(2, deck)", 1, "`piles: [foes.cards]`"),
    ("for m in party: hand += draw(1, m.cards)", 1, "`piles: [party.cards]`"),
    ("for i in 1..0:\n  hp -= bonsu", 2, "Did you mean 'bonus'?"),
    ("hp -= choose(numbers)", 1, "choose(x for x in numbers)"),
    ("if hand == {}: stop", 1, "size(hand) == 0"),
    ("if gold in deck: stop", 1, "hand.gold > 0"),
    ("if deck: stop", 1, "size(deck) > 0"),
    ('card = draw(1, deck)\nif card == "gold": stop', 2, "as in card.copper"),
    ("hand = hand + draw(1, numbers)", 1, "Write `hand += ...`"),
]


@pytest.mark.parametrize(("lines", "line", "words"), MISTAKES)
def test_a_mistake_is_named_at_its_own_line(tmp_path, lines, line, words):
    assert_refused(tmp_path, block(lines), line, words)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("round: >\n  hp -= 1\n  hp -= 2\n", 0, "Write `round: |`"),
        ("round:\n  hp -= 1\n  hp -= 2\n", 1, "Write `round: |`"),
        ("round:\n  if hp > 1:\n    hp -= 1\n  hp -= 2\n", 0, "Write `round: |`"),
        ("round:\n  hp -= 1\n  if hp > 1:\n    hp -= 1\n", 0, "Write `round: |`"),
        ("round:\n  - hp -= 1\n", 1, "with no dash"),
        ("round: |\n  if hp:\n\thp -= 1\n", 2, "tab"),
        ("round: |\n    if hp:\n      hp -= 1\n  hp -= 2\n", 3, "not indented enough"),
        ("round: |\n", 0, "this is empty"),
        ("round: |\n  hp -= 1\nstep: {hp: 1}\n", 2, "either `round` or `step`"),
        ("round: |\n  x = d6\n  hp -= x\nmeasure: {last: x}\n", 3, "give it a first value under `start`"),
        ("round: |\n  hp -= x\nsetup: |\n  x = d6\n  hp = x\n", 1, "'x' is gone once"),
        ("round: |\n  if d6 > 3: stop\n  x = 1\ntotals: {all: x}\n", 3, "'x' is not set on every way"),
    ],
)
def test_so_is_one_in_the_keys_around_the_lines(tmp_path, text, line, words):
    assert_refused(tmp_path, text, line, words)


def test_each_faulty_line_is_named_at_once(tmp_path):
    with pytest.raises(ConfigError) as caught:
        loaded(tmp_path, block("if hp\n  hp = 1\nelse:\n  hp = 2\nhp == 3\nhp -= 1\nhp *= 2"))
    assert [int(number) - ROUND for number in re.findall(r"game.yaml:([0-9]+)", str(caught.value))] == [1, 5, 7]


@pytest.mark.parametrize(
    ("teams", "words"),
    [
        ({"foes": {"Orc": {"copies": 101}}}, "past the limit of 100"),
        ({"foes": {"Orc": {"copies": 10**12}}}, "past the limit of 100"),
        ({"foes": {"Orc": {"copies": "d4"}}}, "must be known beforehand"),
        ({"foes": {"Orc": {"copies": -1}}}, "negative number of copies"),
        ({"foes": {"Orc": "3"}}, "must be a row"),
        ({"foes": ["Orc"]}, "lists its members"),
        ({"foes": "monsters"}, "unknown sheet 'monsters'"),
        ({"foes": {"Orc": {"hp": "plenty"}}}, "'m.hp' holds a word"),
        ({"foes": {"Orc": {"hp": "1/2"}}}, "whole number"),
    ],
)
def test_a_faulty_team_is_refused(teams, words):
    study = {"model": "chain", "teams": teams, "round": "for m in foes: m.hp -= 1", "until": {"over": "rounds == 1"}}
    assert words in refusal(study)


def test_a_loop_that_play_takes_past_the_limit_is_refused():
    study = {"model": "chain", "start": {"n": 2000, "x": 0}, "round": "for i in 1..n: x += 1", "until": {"over": "x"}}
    assert "limit of 1,000" in refusal(study)


def warnings_of(tmp_path, lines):
    (study,) = loaded(tmp_path, block(lines)).studies
    return study.located_warnings


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("hpp = hp - 1", 1, "`hpp` is set and never read, so `hpp = hp - 1` changes nothing. Did you mean `hp`?"),
        ("for m in foes:\n  m.hpp = 1", 2, "the field `hpp` is set and never read"),
        ("discard += draw(1, deck)\ndeck += discard", 2, "add `discard = {}`"),
        ("hand = draw(2, deck)\nhp -= hand.gold", 1, "throws away any cards that are still in `hand`"),
        ("hand = draw(2, deck)\nif hand.gold:\n  discard += hand", 1, "throws away"),
        ("for i in n:\n  hp -= 1", 1, "Write `1..n`"),
        ("hand += {0, 1}\nif hand: hp -= 1", 2, "Write `size(hand) > 0`"),
    ],
)
def test_a_likely_slip_draws_a_warning(tmp_path, lines, line, words):
    (warning,) = warnings_of(tmp_path, lines)
    assert f"game.yaml:{ROUND + line}: " in warning
    assert words in warning


@pytest.mark.parametrize(
    "lines",
    [
        "burnt = draw(1, deck)",
        "for card in hand:\n  hand = first(x for x in card)\n  hp -= highest(hand)",
        "hand = draw(2, deck)\ndiscard += hand",
        "hand = draw(2, deck)\nhp -= hand.gold\nhand = {}",
        "hand = pool(hand, draw(1, deck))",
        "discard += draw(1, deck)\nif size(deck) == 0:\n  deck += discard\n  discard = {}",
        "stop = 1\nfor = 2\nelif = 3\nhp -= stop + for + elif",
        "IF HP > 1:  # a comment: with a colon\n      HP -= max(0, d6ro=1 -\n  2)\nELSE: STOP",
    ],
)
def test_sound_lines_draw_none(tmp_path, lines):
    assert not warnings_of(tmp_path, lines)
