"""`dicesweep play`. A log is checked by doing its sums again, and against what the simulation counted."""

import json
import re
from collections import Counter

import pytest

from dicesweep import sweep
from dicesweep.common import limits
from dicesweep.simulate.pools import tools
from support import ROOT, chances, from_yaml, run_in_process, say, write_config

PAGE = (ROOT / "docs" / "questions" / "play.md").read_text(encoding="utf-8")
AMBUSH = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def play(tmp_path):
    def played(study, *flags, ok=True, trials=50):
        whole = study if "studies:" in study else json.dumps({"trials": trials, "studies": {"game": from_yaml(study)}})
        return say("play", str(write_config(tmp_path, whole)), *flags, ok=ok)

    return played


def test_each_blow_follows_from_its_dice(play):
    blows = 0
    for line in play(AMBUSH, "--where", "ORCS = 2", "--games", "30"):
        if line.startswith("Start."):
            hp = {name: int(value) for name, value in re.findall(r"(\w+(?: \d)?)'s hp = (\d+)", line)}
        elif turn := re.fullmatch(r"Round \d+\. (.+?) → (.+?): d20 = (\d+)(.*)", line):
            me, target, roll, rest = turn.groups()
            assert min(hp[me], hp[target]) > 0
            if int(roll) + 4 >= (14 if target == "Cleric" else 12):
                left = hp[target] - int(rest.removeprefix(", d8 = ")[0])
                assert rest.endswith(f". {target}'s hp {hp[target]} → {left}.")
                hp[target], blows = left, blows + 1
            else:
                assert rest == "."
        elif line.startswith("Result"):
            assert ("wiped" in line) == (hp["Cleric"] <= 0) != (max(hp["Orc 1"], hp["Orc 2"]) <= 0)
    assert blows > 60


COUNTED = {
    "pools": """{model: single_roll, let: {n: d20, p: "(d3)d6!", a: "5d8 if n > 17 else d4"},
        measure: {x: "repeat(d2, a) + top(p, 1) + count(reroll(p < 3) > 3)"}}""",
    "chain": """{model: chain, start: {hp: 30}, let: {unread: 2d6, r: d20}, step: {hp: "hp - (6d6 if r > 18 else d8)"},
        until: {down: hp <= 0}, measure: {x: hp + d6}}""",
    "cards": """{model: chain, decks: {deck: [1..9]}, piles: [hand], round: "hand += draw(d2, deck)",
        until: {full: size(hand) > 3}, measure: {x: hand}}""",
    "choice": "{model: single_roll, let: {a: 3d6, b: choose_reroll(a)}, measure: {x: b}, maximise: x}",
}


@pytest.mark.parametrize(("name", "room"), [*((name, 2**22) for name in COUNTED), ("chain", 200)])
def test_the_games_are_those_that_were_counted(play, monkeypatch, name, room):
    monkeypatch.setattr(tools, "_DICE_AT_ONCE", room)
    lines = play(COUNTED[name], "--games", "60", "--seed", "7", trials=60)
    shown = Counter(int(line.split("x = ")[1].rstrip(".")) for line in lines if line.startswith("Result"))
    counted = chances(sweep(from_yaml(COUNTED[name]) | {"solve": name == "choice"}, trials=60, seed=7), "x", "observed")
    assert shown == {value: count for value, count in counted.items() if count}
    assert not any("unread" in line for line in lines)


def test_a_game_is_the_same_alone_or_among_thousands(play):
    """With so many trials, rare dice are rolled only for those that need them."""
    lines = play(COUNTED["chain"], "--games", "40", trials=20_000)
    alone = play(COUNTED["chain"], trials=20_000)
    assert lines[: len(alone)] == alone
    pattern = r"Round \d+\. d20 = (\d+) \(r\), (\d?)d\d = (?:([\d +]+) = )?(\d+)\. hp (\d+) → (-?\d+)\."
    rounds = [re.fullmatch(pattern, line).groups() for line in lines if line.startswith("Round")]
    for roll, dice, faces, total, before, after in rounds:
        assert (dice == "6") == (int(roll) > 18)
        assert sum(map(int, (faces or total).split("+"))) == int(total) == int(before) - int(after)
    assert any(dice for _, dice, *_ in rounds)


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("{let: {a: 2d1, big: a > 1}, measure: {x: a + big}}", "2d1 = 1 + 1 = 2 (a), big = yes."),
        ("{measure: {x: '3d{4}kh2'}}", "3d{4}kh2 = {4, 4, 4} keeping 4 + 4 = 8."),
        ("{let: {p: '2d{hit}'}, measure: {x: p.hit}}", "2d{hit} = {hit, hit} (p)."),
        ("{let: {n: count(3d1 >= 1)}, measure: {x: n}}", "3d1 = {1, 1, 1}, count(3d1 >= 1) = 3 (n)."),
        (
            "{let: {p: 2d1}, measure: {x: highest(p) + matches(2d1)}}",
            "2d1 = {1, 1} (p), 2d1 = {1, 1}, matches(2d1) = 2.",
        ),
        ("{let: {p: 50% * 3}, measure: {x: chance(p)}}", "p = 3/2, chance(p) = yes."),
        ("{measure: {x: 'd{1,9:9999}ro<=9', y: x > 1 given x < 0}}", "Result: x = 9."),
        ("{measure: {x: 'repeat(d1 + 1, d1 + 2d1)'}}", "d1 = 1, d1 = 1, 2d1 = 1 + 1 = 2, d1 = 1, 2d1 = 1 + 1 = 2."),
        ("{measure: {x: d1}, outcomes: {low: x < 1, high: otherwise}}", "Result: high; x = 1."),
        ("{grid: {c: [Rogue]}, let: {w: c}, measure: {x: w == 'rogue'}}", "w = Rogue."),
        ("{let: {a: 'choose(no, yes)'}, measure: {x: a}, maximise: x}", "The player chooses a = yes."),
        (
            "{let: {a: choose(3..5)}, measure: {x: a}, maximise: x, opponent_chooses: {a: yes}}",
            "The opponent chooses a = 3.",
        ),
        (
            "{model: chain, piles: [bag], round: 'bag += {gem:2}', until: {over: rounds == 2}}",
            "Round 2. bag 2 → 4 cards (gains 2 × gem).",
        ),
        (
            r'{model: chain, start: {n: 0}, round: "for i in 1..2: n += i\nn += 5", until: {over: n > 0}}',
            "Round 1. i = 2: n 1 → 3.|Round 1. n 3 → 8.|Result: over after 1 round.",
        ),
        (
            r'{model: chain, start: {n: 0}, round: "n += 1\nfor i in 1..n - 1: n += i\nn += 5", until: {over: n > 0}}',
            "Round 1. n 0 → 1, n 1 → 6.",
        ),
        (
            r"""{model: chain, teams: {us: {Mage: {hp: 1}}, them: {Rat: {hp: 1}}}, until: {over: rounds == 1},
            round: "for me in us:\n  for m in them: m.hp -= me.hp", measure: {x: sum(m.hp for m in them)}}""",
            "Round 1. Mage → Rat: Rat's hp 1 → 0.",
        ),
        (
            "{model: chain, decks: {bag: {gem: 2, rock: 1}}, round: 'bag = {}', until: {over: size(bag) == 0}}",
            "Start. bag holds 3 cards (2 × gem, rock).",
        ),
        ("{model: chain, start: {n: 0}, step: {n: 1 - n}, long_run: {up: n}}", "Round 20. n 1 → 0."),
    ],
)
def test_wording(play, study, expected):
    lines = play(study if "model" in study else "{model: single_roll, " + study[1:])
    assert set(expected.split("|")) <= set(lines)


def test_a_rerolled_die_shows_both_faces(play):
    lines = play("{model: single_roll, measure: {x: d2ro<=1}}", "--games", "30")
    assert {line for line in lines if line.startswith("d2")} >= {"d2ro<=1 (rerolled 1 → 2) = 2.", "d2ro<=1 = 2."}


@pytest.mark.parametrize("dice", ["2d3!", "2d3!!", "2d3ro<=1!!kh1"])
def test_each_explosion_is_shown(play, dice):
    explosions = 0
    for line in play(f"{{model: single_roll, measure: {{x: '{dice}'}}}}", "--games", "30"):
        if line.startswith(dice):
            notes = "".join(re.findall(r"\(exploded (.*?)\)", line))
            runs = [[int(face) for face in run.split("+")] for run in notes.split(", ") if run]
            faces = [int(face) for face in re.findall(r"\d+", line.partition(" = ")[2])[:2]]
            assert [sum(run) for run in runs] == [face for face in faces if face > 3]
            assert all(set(run[:-1]) == {3} and run[-1] < 3 for run in runs)
            assert set(re.findall(r"(\d+) → (\d+)", line)) <= {("1", "2"), ("1", "3")}
            explosions += len(runs)
    assert explosions > 5


RARE = "{model: single_roll, let: {r: d1000}, measure: {top: r == 1000, never: r > 1000}}"


def test_an_ending_is_sought_past_the_studys_trials(play):
    assert play(RARE, "--ending", "Top", "--games", "3", trials=0).count("d1000 = 1000 (r).") == 3


def test_an_ending_that_is_too_rare(play, monkeypatch):
    monkeypatch.setattr(limits, "GAMES_SEARCHED", 5000)
    assert "none of 5,000 games ended in 'never'" in play(RARE, "--ending", "never", ok=False)[0]
    assert re.fullmatch(r"Only \d+ of 5,000 games ended in 'top'.", play(RARE, "--ending", "top", "--games", "99")[-1])


def test_a_long_game_loses_its_middle(play, monkeypatch):
    monkeypatch.setattr(limits, "ROUNDS_SHOWN", 2)
    lines = play("{model: chain, start: {n: 0}, step: {n: n + 1}, until: {over: n == 9}}")
    assert lines[5:8] == ["Round 2. n 1 → 2.", "… 6 more rounds …", "Round 9. n 8 → 9."]


def test_a_fault_comes_after_the_game_so_far(play):
    study = "{model: chain, start: {n: 2, x: 0}, step: {n: n - 1, x: 6 / n}, until: {over: n < 0}}"
    lines = play(study, ok=False)
    assert lines.index("Round 2. n 1 → 0, x 3 → 6.") < next(n for n, line in enumerate(lines) if "zero" in line)


SEVERAL = """
studies:
  saves: {model: death_saves}
  one: {model: single_roll, grid: {w: {axe: d8, bow: d6}, n: 1..2}, where: n == 1 or w == "axe", measure: {x: w + n}}
  two: {model: single_roll, measure: {x: d4}}
"""


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", "There are one and two"),
        ("saves", "is a built-in game"),
        ("onne", "Did you mean 'one'"),
        ("one --where n", "takes an axis and its value"),
        ("one --where m=1", "unknown axis 'm'"),
        ("one --where w=club", "unknown value of w"),
        ("one --where n=1 --where n=2", "twice"),
        ("one --where w=bow --where n=2", "no cell of 'one' has w=bow and n=2"),
        ("one --ending won", "has no ending"),
        ("one two", "at most a config and a study"),
        ("one --games 0", "--games"),
    ],
)
def test_refusals(play, words, expected):
    assert expected in " ".join(play(SEVERAL, *words.split(), ok=False))


def test_a_cell_is_chosen_by_its_label(play):
    heading, _, _, rolls, *_ = play(SEVERAL, "one", "--where", "w=Bow")
    assert "bow" in heading
    assert rolls.startswith("d6 = ")


def test_the_report_shows_the_same_games_as_text(tmp_path):
    text = AMBUSH.replace("Cleric:", "<b>Cleric:").replace("samples: 2", "samples: 2\n    plots: {}\n    trials: 20")
    config = write_config(tmp_path, text)
    run_in_process(config, tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    lines = [line for line in say("play", str(config), "--games", "2")[1:] if line]
    assert sum(line.startswith("Game") for line in lines) == 2
    for line in lines:
        assert line.replace("<b>", "&lt;b&gt;").replace("'", "&#39;") in page


def test_a_built_in_game_has_no_samples(play):
    assert "Leave it out of a built-in game" in play("{model: death_saves, samples: 1}", ok=False)[0]
