"""What each kind of line means, on rules small enough to work out by hand. The simulation must agree with each."""

from fractions import Fraction
from pathlib import Path

import pytest

from dicesweep import ConfigError, load, sweep
from dicesweep.config.load import study_from_python
from dicesweep.language.rounds.unroller import Unroller
from support import chances, close, from_yaml, metric, roll

TRIALS = 400


def after(lines, rounds=1, **keys):
    """The tables of a chain whose state is `x`, after some rounds."""
    start = {"x": 0} | keys.pop("start", {})
    study = {"model": "chain", "start": start, "round": lines, "until": {"over": f"rounds == {rounds}"}}
    return sweep(study | {"measure": {"result": "x"}} | keys, trials=TRIALS)


def spread(tables, **where):
    return {value: chance for value, chance in chances(tables, "result", **where).items() if chance}


def evenly(*values):
    return close({value: Fraction(values.count(value), len(values)) for value in values})


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        ("x = 2\nx += x\nx -= 1", [3]),
        ("y = x\nx = 5\nx += y", [5]),
        ("r = d3\nif r == 1: x = 10\nelif r == 2: x = 20\nelse: x = 30", [10, 20, 30]),
        ("y = 1\nif d2 == 1:\n  y += 4\nx = y", [1, 5]),
        ("x = 1\nif d2 == 1:\n  stop\nx = 2", [1, 2]),
        ("for i in 1..3:\n  x = 10 * x + i\n  if d2 == 1: stop", [1, 1, 12, 123]),
        ("for i in 1..0: x = 1", [0]),
        ("for i in 1..d3: x += i", [1, 3, 6]),
        ("for i in 1..4 by -i: x = 10 * x + i", [4321]),
        ("for i in 1..4 by i % 2: x = 10 * x + i", [2413]),
        ("for i in 1..4 if x < 3: x += i", [3]),
        ("x = 2\nfor i in 1..x: x += 1", [4]),
        ("x = 20\nfor i in 1..x: x += i", [230]),
        ("for die in 2d2: x = 10 * x + die", [11, 12, 12, 22]),
        ("for die in 2d2 by -die: x = 10 * x + die", [11, 21, 21, 22]),
        ("for card in {b, a:2}: x = 10 * x + 1 + card.b", [112]),
        ("share = 0.75\nshare += 0.25\nx = floor(share * 4)", [4]),
        ("for die in reroll(3d2 <= 1): x += 1", [3]),
        ("stopped = 4\nx = max(1,\n  stopped,\n  d2ro=1)", [4]),
        ("r = d2\nx = repeat(2, r)", [2, 4]),
        ("p = 2d2\nif d2 == 1: p = 3d1\nx = size(p)", [2, 3]),
    ],
)
def test_lines_happen_in_order(lines, values):
    assert spread(after(lines)) == evenly(*values)


def test_dice_of_an_axis_or_a_constant_are_rolled_each_time_they_are_read():
    tables = after("x = coin - coin + 10 * (twice - twice)", grid={"coin": "d2"}, constants={"twice": "2 * coin"})
    assert spread(tables) == evenly(*(a + 20 * b for a in (-1, 0, 0, 1) for b in (-1, 0, 0, 1)))


def test_a_stopped_round_counts_and_adds_to_the_totals():
    tables = after("gain = 1\nif d2 == 1: stop\ngain = 5", rounds=3, totals={"all": "gain"})
    assert (metric(tables, "rounds"), metric(tables, "all")) == (close(3), close(9))


def test_setup_is_played_once_after_start():
    assert spread(after("x += 1", rounds=2, start={"x": 3}, setup="own = d2\nx = x * 10 * own")) == evenly(32, 62)


def test_a_loop_that_grows_in_play_is_given_room():
    tables = after("for i in 1..n: x += 1\nn = 3 * n", rounds=4, start={"n": "d2"})
    assert spread(tables) == evenly(40, 80)


TEAMS = {
    "party": {"Knight": {"hp": 9, "speed": 1, "kind": "brave"}, "Archer": {"hp": 6, "speed": 3, "aim": "1/3"}},
    "foes": {"Orc": {"hp": 4, "speed": 2, "copies": 2, "bite": "d2"}},
}


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        ("for m in foes + party: x = 10 * x + m.hp", [4496]),
        ("for m in party + foes by -m.speed: x = 10 * x + m.hp", [6449]),
        ("for m in party by m.hp:\n  x = 10 * x + m.speed\n  m.hp = 0", [31]),
        ("for m in foes if m.hp > 0:\n  x += 1\n  for other in foes: other.hp = 0", [1]),
        ("x = first(m for m in party + foes if m.hp > 4 by m.hp).speed", [3]),
        ("x = pick(m.hp for m in party + foes if m.speed < 3)", [9, 4, 4]),
        ("t = pick(m for m in foes)\nt.hp -= 1\nx = sum(m.hp for m in foes if m != t) * 10 + t.hp", [43]),
        ("t = first(m for m in foes if m.hp > 9)\nt.hp = 7\nx = t.hp + (not t) + sum(m.hp for m in foes)", [9]),
        ('x = sum(1 for m in party + foes if m.team == "foes" or m.kind == "Brave")', [3]),
        ('x = sum(m.hp for m in party + foes if m.name == "orc")', [8]),
        ('x = foes("Orc").bite - foes("Orc").bite + party("Knight").bite', [-1, 0, 0, 1]),
        ('x = chance(party("Archer").aim)', [1, 0, 0]),
        (
            "for m in foes: m.bite += 0\nx = sum(m.bite - m.bite for m in foes) + max(m.bite for m in foes)",
            [1, 2, 2, 2],
        ),
        ("side = party if d2 == 1 else foes\nx = max(m.hp for m in side)", [9, 4]),
        ("for m in (foes if d2 == 1 else party + foes): x = 10 * x + m.hp", [44, 9644]),
        ("x = min(-m.hp for m in party if m.hp < 9) + max(m.hp for m in foes if m.hp > 9)", [-6]),
        ("x = highest(each(m.hp for m in party + foes if m.speed > 1), 2)", [10]),
        ("t = pick(m for m in party)\nx = repeat(2, t.hp)", [18, 12]),
    ],
)
def test_teams(lines, values):
    assert spread(after(lines, teams=TEAMS)) == evenly(*values)


def test_teams_that_may_stand_in_either_order_are_refused():
    with pytest.raises(ConfigError, match=r"another order.*sort with `by`"):
        after("for m in (party + foes if d2 == 1 else foes + party): x = m.hp", teams=TEAMS)


def test_a_member_with_no_name_field_keeps_its_label_beside_one_that_has():
    teams = {"party": {"Knight": {"hp": 1}, "Pet": {"hp": 2, "name": "Rex"}}}
    lines = 'x = pick(m.hp for m in party if m.name == "Knight") + 10 * (pick(m for m in party).name == "Rex")'
    assert spread(after(lines, teams=teams)) == evenly(1, 11)


def test_by_settles_a_tie_between_members_to_choose():
    measure = {"result": "x", "goal": "0 * x"}
    tables = after("t = choose(m for m in party by m.hp)\nx = t.hp", teams=TEAMS, measure=measure, maximise="goal")
    assert spread(tables) == evenly(6)


def test_a_team_or_a_member_can_be_passed_to_a_definition():
    define = {"standing(side)": "sum(m.hp > 0 for m in side)", "weakest(side)": "first(m for m in side by m.hp)"}
    lines = "weakest(party).hp = 0\nx = 10 * standing(party) + standing(party + foes)"
    assert spread(after(lines, teams=TEAMS, define=define)) == evenly(13)


def test_each_cell_has_its_own_number_of_copies():
    teams = {"foes": {"Orc": {"hp": "size", "copies": "pack if pack < 3 else 1"}}}
    lines = 'for m in foes: m.hp += 1\nx = sum(m.hp for m in foes) + 100 * foes("Orc").hp'
    tables = after(lines, teams=teams, grid={"pack": "0..3", "size": [1, 5]})
    assert list(tables.summary.query("metric == 'result'")["exact"]) == [0, 0, 202, 606, 204, 612, 202, 606]


def test_members_come_from_shared_sheets(tmp_path):
    (tmp_path / "monsters.csv").write_text("level,name,hp,bite\n1,Rat,2,d2\n2,Wolf,7,3\n")
    (tmp_path / "game.yaml").write_text("""
        sheets: {monsters: monsters.csv}
        studies:
          fight:
            model: chain
            teams:
              all: monsters
              some:
                Pet: monsters(1)
                Boss: {from: monsters(2), hp: 20}
                Stray: {from: monsters(d2), copies: 2}
            round: |
              for m in all + some: m.hp -= 1
            until: {over: rounds == 1}
            measure:
              everyone: sum(m.hp for m in all)
              wolves: sum(m.name == "Wolf" for m in some)
              boss: some("Boss").hp + some("Boss").bite
              mixed_up: any(m.name == "Rat" and m.hp != 1 for m in some)
    """)
    tables = load(tmp_path / "game.yaml")["fight"]
    assert [metric(tables, name) for name in ("everyone", "boss", "mixed_up")] == [close(7), close(22), 0]
    assert chances(tables, "wolves") == evenly(1, 2, 2, 3)


PILES = {"decks": {"deck": {"copper": 2, "gold": 1}, "numbers": ["1..3"]}, "piles": ["hand"]}


@pytest.mark.parametrize(
    ("lines", "rounds", "values"),
    [
        ("hand += draw(1, deck)\nx = hand.gold", 2, [1, 1, 0]),
        ("for i in 1..2: hand += draw(1, deck)\nx = size(deck)", 2, [0]),
        ("hand += {silver:2, gold}\nhand -= {gold:2, silver}\nx = 10 * hand.silver + hand.gold", 2, [20]),
        ("hand += draw(2, deck)\ndeck += hand\nhand = {}\nx = size(deck) + size(hand)", 2, [3]),
        ("hand += d2\nx = matches(hand)", 2, [1, 2]),
        ("hand += 10 * rounds - 5\nx = hand", 3, [15]),
        ("hand = each(c + 1 for c in pool(hand, 0))\nx = hand", 5, [15]),
        ("numbers -= d4\nx = numbers", 1, [5, 4, 3, 6]),
        ("n = d2\nhand += {green:(n), 1..2}\nx = 10 * hand.green + hand", 1, [13, 23]),
        ("card = pick(c for c in deck)\nhand += card\ndeck -= card\nx = 10 * hand.gold + deck.gold", 1, [10, 1, 1]),
        ("x = first(c for c in deck).copper + first(c for c in numbers if c > 1)", 1, [3]),
        ("hand = reroll(2d{1 with a, 2 with b} <= 1)\nx = size(hand)", 1, [2]),
        ("hand = repeat(2, (d2 - 1)d{3, 4})\nhand += repeat(2, 1d2dl1)\nx = size(hand)", 1, [4]),
        ("numbers += pick(c for c in numbers if c > 3)\nx = size(numbers)", 1, [3]),
        ("numbers += 0\nnumbers -= first(c for c in numbers if c > 3)\nx = size(numbers)", 1, [4]),
        (
            "hand += first(c for c in hand)\nhand += draw(3, deck)\nhand -= {silver}\nx = size(hand) + matches(hand)",
            1,
            [5],
        ),
        ("for c in hand: hand += c\nhand += draw(3, deck)\nx = matches(hand)", 2, [4]),
        ("hand += draw(1, hand)\nx = highest(hand)", 1, [0]),
        ("x += draw(1, numbers)", 2, [3, 4, 5]),
        ("x = count(numbers == 1 or numbers == 3)", 1, [2]),
    ],
)
def test_piles(lines, rounds, values):
    assert spread(after(lines, rounds, **PILES)) == evenly(*values)


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("any(x == 2 for x in 2d2)", [0, 1, 1, 1]),
        ("all(x == 2 for x in 2d2)", [0, 0, 0, 1]),
        ("all(x > 5 for x in 2d2 if x > 2) + any(i for i in 1..0)", [1]),
        ("sum(x * x for x in 2d2)", [2, 5, 5, 8]),
        ("sum(d(i) for i in 1..2)", [2, 3]),
        ("floor(sum(1 / i for i in 1..4) * 12)", [25]),
        ("min(x for x in 2d2 if x > 1)", [0, 2, 2, 2]),
        ("max(-i for i in 2..d3)", [0, -2, -2]),
        ("first(x for x in 2d2 by -x)", [1, 2, 2, 2]),
        ("first(x + 10 for x in 2d2 if x > 1)", [0, 12, 12, 12]),
        ("first(x for x in pool(1, 2) by d2)", [1, 1, 1, 2]),
        ("pick(x for x in pool(1, 1, 5))", [1, 1, 5]),
        ("pick(i for i in 1..d2)", [1, 1, 1, 2]),
        ("pick(c for c in {hit, miss:2}).hit", [1, 0, 0]),
        ("size(each(i for i in 1..d3 if i != 2))", [1, 1, 2]),
    ],
)
def test_a_generator_works_in_any_rule(expression, values):
    found = chances(roll(expression, trials=TRIALS), "x")
    assert {value: chance for value, chance in found.items() if chance} == evenly(*values)


def test_the_words_of_generators_stay_free_for_a_users_own_names():
    study = """
        model: single_roll
        define: {"pick(a, b)": "max(a, b)", "first(a)": a + 1}
        let: {by: 2, sum: 3, any: 4}
        measure: {x: "pick(by, sum) + first(any) + sum(i for i in 1..by by by)"}
    """
    assert metric(sweep(from_yaml(study)), "x") == 11


def test_a_choice_sees_what_has_happened_and_may_be_the_opponents():
    lines = "r = d2\nfor i in 1..2:\n  guess = choose(1, 2)\n  x += guess == r"
    assert metric(after(lines, maximise="result"), "result") == close(2)
    assert metric(after(lines, maximise="result", opponent_chooses={"guess": "i == 2"}), "result") == close(1)


def test_a_goal_stands_where_a_constant_leaves_its_choice_no_turn():
    lines = "x = d2\nfor i in 1..rerolls:\n  again = choose(no, yes)\n  if again: x = d2"
    tables = after(lines, constants={"rerolls": 0}, maximise="result", opponent_chooses={"again": "no"})
    assert spread(tables) == evenly(1, 2)


def test_dice_that_a_line_sets_can_be_rolled_again_by_choice():
    lines = "held = dice\nother = dice\nheld = choose_reroll(held)\nx = held + other"
    tables = after(lines, grid={"dice": "d2"}, maximise="result")
    assert metric(tables, "result") == close(Fraction(7, 4) + Fraction(3, 2))


@pytest.mark.parametrize(("counting", "rows_read", "turns_checked"), [("", 1, 1), ("step += 1", 3, 3)])
def test_turns_in_a_rolled_order_are_checked_once_unless_they_pass_something_on(
    monkeypatch, counting, rows_read, turns_checked
):
    """Each turn may be any member's. But with `step`, each reads another row, and an edit to that must be noticed."""
    checked, turn = [], Unroller._turn
    monkeypatch.setattr(
        Unroller, "_turn", lambda own, *rest: checked.append(not own.scope.is_of_a_cell) or turn(own, *rest)
    )
    Path("prizes.csv").write_text("place,gold\n1,50\n2,30\n3,10\n4,5\n5,1\n", encoding="utf-8")
    study = {
        "model": "chain",
        "sheets": {"prizes": "prizes.csv"},
        "teams": {"runners": {"Runner": {"copies": 3, "gold": 0}}},
        "round": f"step = 1\nfor me in runners by d6:\n  me.gold += prizes(step).gold\n  {counting}",
        "until": {"over": "rounds == 1"},
    }
    cells = study_from_python(study, trials=1, seed=0).recipe.model.sheet_cells
    assert [len(rows.splitlines()) for sheet, column, rows in cells if (sheet, column) == ("prizes", "gold")] == [
        rows_read
    ]
    assert sum(checked) == turns_checked
