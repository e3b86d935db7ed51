"""Rolling again, changing pools, and definitions: known answers, icepool, and what is refused."""

from fractions import Fraction
from itertools import product

import icepool
import pytest
from typer.testing import CliRunner

from dicesweep import sweep
from dicesweep.cli import app
from dicesweep.common import limits
from support import chances, close, from_yaml, metric, refusal, roll, run_in_process, write_config

ATTACK = {"natural": "d20", "attack": "repeat(2, d8) + 3 if natural == 20 else d8 + 3 if natural >= 9 else 0"}
SCORES = dict.fromkeys("abcefg", "4d6kh3")
SWING = {"swing(natural)": "4d6 + 5 if natural == 20 else 2d6 + 5 if natural >= 8 else 0"}
BLAST = {"blast": "3d6", "taken": "blast / 2 if d20 >= 12 else blast"}


def single_roll(text, trials=2000):
    return sweep({"model": "single_roll", "fractions": True} | from_yaml(text), trials=trials)


@pytest.mark.parametrize(
    ("expression", "let", "mean"),
    [
        ("repeat(3, attack)", ATTACK, "567/40"),
        ("repeat(3, attack) >= 30", ATTACK, "764769/32768000"),
        ("repeat(4, taken, same(blast)) >= 50", BLAST, "1573/27000"),
        ("repeat(4, taken) >= 50", BLAST, "1993773458237/174142586880000"),
        ("highest(s) >= 15 and s >= 70", {"s": "repeat(6, 4d6kh3)"}, "1538499975645748385/2369190669160808448"),
        (
            "max(a, b, c, e, f, g) >= 15 and g + f + e + c + b + a >= 70",
            SCORES,
            "1538499975645748385/2369190669160808448",
        ),
        ("each(max(x, 3) for x in 5d6)", {}, "20"),
        ("max(x for x in 3d6)", {}, "119/24"),
        ("only(5d6 >= 5) == 11", {}, "40/243"),
        ("reroll(5d6 <= 3, 2)", {}, "106751/5184"),
        ("count(top(5d6, 3) >= 4)", {}, "73/32"),
        ("count(reroll(5d6 <= 5) == 6)", {}, "55/36"),
        ("matches(p) == 3 and nth(sets(p), 2) == 2", {"p": "5d6"}, "25/648"),
        ("size(faces(5d6))", {}, "4651/1296"),
        ("highest(each(f * count(p == f) for f in faces(p)))", {"p": "5d6"}, "11345/1296"),
        ("highest(p) + max(0, count(p == 6) - 1)", {"p": "without(11d6, 11d6)"}, "1300338837448345/257073640316928"),
        ("beats(3d6, 2d6) == 2", {}, "1445/3888"),
        ("beats(12d6, 11d6)", {}, "366226315802839/90275517038592"),
        ("d{-2..1, (0 - skulls):(skulls)}", {"skulls": "3"}, "-11/7"),
        ("each(6 / x for x in 3d{0,1,2} if x) + repeat(0, 1 / 0)", {}, "9"),
    ],
)
def test_known_fractions(expression, let, mean):
    tables = roll(expression, trials=2000, fractions=True, **let)
    assert Fraction(metric(tables, "x", "fraction")) == Fraction(mean)
    assert metric(tables, "x") == close(mean)


def as_chances(die):
    return {int(value): Fraction(weight, die.denominator()) for value, weight in die.items()}


SCORE = icepool.d6.highest(4, 3)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("highest(repeat(12, 3d6), 6)", lambda: (3 @ icepool.d6).highest(12, 6)),
        (f"highest(pool({', '.join(['3d6 + 0'] * 12)}), 6)", lambda: (3 @ icepool.d6).highest(12, 6)),
        ("beats(repeat(6, 4d6kh3), repeat(6, 4d6kh3))", lambda: SCORE.pool(6).sort_pair(">", SCORE.pool(6)).size()),
        (
            "each(n * n for n in sets(10d10))",
            lambda: icepool.d10.pool(10).all_counts().map(lambda *ns: sum(n * n for n in ns), star=True),
        ),
        ("faces(10d10)", lambda: icepool.d10.pool(10).unique().sum()),
        ("repeat(d6, d4 * 2)", lambda: icepool.d6 @ (icepool.d4 * 2)),
        ("lowest(each(x + d4 for x in 8d6), 3)", lambda: (icepool.d6 + icepool.d4).lowest(8, 3)),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_large_pools_agree_with_icepool(expression, expected):
    assert chances(roll(expression, trials=2000), "x") == close(as_chances(expected()))


def exploded_hands(dice, sides, depth=40):
    """Each hand of some dice that explode with a single !, with its chance."""
    one = {(*[sides] * extra, last): sides ** -(extra + 1.0) for extra in range(depth) for last in range(1, sides)}
    for parts in product(one, repeat=dice):
        yield sorted((face for part in parts for face in part), reverse=True), float.__mul__(*(one[p] for p in parts))


@pytest.mark.parametrize(
    ("expression", "of_hand"),
    [
        ("matches(2d4!)", lambda hand: max(map(hand.count, hand))),
        ("run(2d4!) >= 2", lambda hand: any(face + 1 in hand for face in hand)),
        ("size(2d4!)", len),
        ("top(2d4!, 3)", lambda hand: sum(hand[:3])),
        ("bottom(2d4!, 3)", lambda hand: sum(hand[-3:])),
        ("each(x * x for x in 2d4!)", lambda hand: sum(face**2 for face in hand)),
        ("beats(2d4!, pool(3, 2, 1))", lambda hand: sum(map(int.__gt__, hand, (3, 2, 1)))),
        ("reroll(2d4! == 1)", lambda hand: sum(10 / 3 if face == 1 else face for face in hand)),
    ],
)
def test_the_extra_rolls_of_an_explosion_are_dice_of_their_own(expression, of_hand):
    expected = sum(of_hand(hand) * chance for hand, chance in exploded_hands(2, 4))
    assert metric(roll(expression, trials=5000), "x") == close(expected)


def test_a_repeat_of_exploding_dice():
    let = {"first": "d10!!", "die": "first - 1 + d10!! if first % 10 == 1 else first"}
    assert metric(roll("highest(repeat(6, die), 3)", trials=2000, **let), "x") == close(28.020694641670822)


def test_named_and_pooled_attacks_agree():
    study = {
        "model": "single_roll",
        "define": SWING,
        "let": {"a": "d20", "b": "d20", "c": "d20", "e": "d20", "rolls": "4d20"},
        "measure": {
            "named": "swing(a) + swing(b) + swing(c) + swing(e) + (3d6 if max(a, b, c, e) >= 8 else 0)",
            "pooled": "each(swing(x) for x in rolls) + (3d6 if highest(rolls) >= 8 else 0)",
        },
    }
    tables = sweep(study, trials=2000)
    assert metric(tables, "named") == close("13741579/320000")
    assert chances(tables, "pooled") == close(chances(tables, "named"))


def test_an_argument_is_rolled_once_and_a_body_at_each_call():
    tables = single_roll("""
        define: {gap(x): x - x, fresh(): d6, twice(x): "repeat(2, x)", top(x): x + 1}
        measure: {once: gap(d6) == 0, each_call: fresh() == fresh(), again: twice(d6) == 3, mine: top(1)}""")
    assert list(tables.summary["fraction"]) == ["1/1", "1/6", "1/18", "2/1"]


def test_a_table_and_axes_of_yes_and_no():
    tables = single_roll("""
        grid: {brutal: ['off', 'On']}
        define: {chart: {..6: 0, 7..9: d4, 10: 4, otherwise: 2d4 + brutal}}
        measure: {big: chart(2d6) + chart(2d6) >= 8}""")
    assert metric(tables, "big", "fraction", brutal="On") == "4267/36864"


@pytest.mark.parametrize(
    ("repeated", "longhand"),
    [
        ("repeat(2, blow)", "(d4 if d6 > health else 0) + (d4 if d6 > health else 0)"),
        ("repeat(2, blow, same(aim))", "2d4 if d6 > health else 0"),
    ],
)
def test_a_repeat_in_a_chain_shares_the_state_and_rolls_the_round_afresh(repeated, longhand):
    def rounds(damage):
        study = {"model": "chain", "grid": {"weapon": "d4"}, "start": {"health": 5}, "until": {"won": "health <= 0"}}
        study |= {
            "let": {"aim": "d6", "blow": "weapon if aim > health else 0"},
            "step": {"health": f"health - ({damage})"},
        }
        return chances(sweep(study, trials=2000), "rounds")

    assert rounds(repeated) == close(rounds(longhand), 1e-15)


def test_a_dice_parameter_and_the_command_take_the_new_forms():
    study = {"model": "opposed", "grid": {"player": "highest(repeat(2, 2d6))", "opponent": "max(2d6, 2d6)"}}
    assert metric(sweep(study, trials=2000), "margin") == 0
    assert "mean 73.47" in CliRunner().invoke(app, ["odds", "repeat(6, 4d6kh3)"]).output


def test_no_new_word_is_reserved():
    words = ["for", "in", "given", "repeat", "yes", "otherwise", "with", "each", "same", "left"]
    study = {"model": "single_roll", "grid": dict(zip(words, range(1, 11), strict=True))}
    measure = {"sum": " + ".join(words), "odd": "each(for + in for for in repeat(in, each)) given given"}
    assert list(sweep(study | {"measure": measure}).summary["exact"]) == [55, 20]


def test_a_measure_that_reuses_a_name_does_not_change_what_a_repeat_means():
    tables = single_roll("{grid: {n: 2}, let: {a: d2 + n}, measure: {n: 100, both: 'repeat(2, a)'}}")
    assert metric(tables, "both") == 7


def test_check_and_the_report_say_what_is_rolled_afresh(tmp_path):
    study = "let: {blast: 3d6, save: d20, taken: blast / 2 if save >= 12 else blast}, plots: {}"
    config = write_config(tmp_path, f"{{model: single_roll, {study}, measure: {{x: 'repeat(4, taken, same(blast))'}}}}")
    said = "rolls `save` and `taken` afresh each time, and shares one roll of `blast`"
    assert said in " ".join(CliRunner().invoke(app, ["check", str(config)]).output.split())
    run_in_process(config, tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert said.replace("`", "") in page.replace("`", "").replace("<code>", "").replace("</code>", "")


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ("measure: {x: 'repeat(d4 - 2, d6)'}", "repeats can be negative"),
        ("measure: {x: 'repeat(2, 6 / (d600 - 1) / (d6000 - 1))'}", "divide by zero"),
        ("measure: {x: 'each(6 / (x - 1) for x in 2d300kh1)'}", "divide by zero"),
        ("measure: {x: 'repeat(2, d6, d6)'}", "same(blast)"),
        ("measure: {x: 'repeat(2, d6, same(nope))'}", "unknown name 'nope'"),
        ("measure: {x: each(x + 1)}", "for x in p"),
        ("measure: {x: 'reroll(pool(2d6, 3) <= 2)'}", "only dice can be rolled again"),
        ("measure: {x: count(3d6 == 1 or 3d6 == 6)}", "Name them under `let`"),
        ("measure: {x: only(3d6 % 2 == 0)}", "each(x for x in p if"),
        ("measure: {x: 'd{(d6), 2}'}", "cannot be rolled"),
        ("grid: {n: 0..3}, measure: {x: 'd{1..(n)}'}", "n=0: a range of faces can run backwards"),
        ("define: {f(x): f(x)}, measure: {x: f(1)}", "only those above it"),
        (
            "define: {f(x): x + a}, let: {a: d6}, measure: {x: f(1)}",
            "sees only its arguments, the axes and the constants",
        ),
        ("define: {f(x): x + nope}, measure: {x: d6}", "'nope'"),
        ("define: {f: 8d6}, measure: {x: f}", "f(): ..."),
        ("define: {f(x): x}, measure: {x: 'f(1, 2)'}", "takes 1 argument"),
        ("define: {c: {1..3: 0, 3..6: 1}}, measure: {x: c(d6)}", "both hold 3"),
        ("define: {c: {1..3: 0, 4..5: 1}}, measure: {x: c(d6)}", "asked for 6"),
        ("define: {c: {1..3: 0, 4+: 1}}, measure: {x: c(d6)}", "Write 4.."),
        ("define: {c: [1, 2]}, measure: {x: c(d2)}", "each key its result"),
        ("let: {a: b, b: d6}, measure: {x: a}", "sees only those above it"),
        ("measure: {x: median(3d6)}", "describes many rolls"),
    ],
)
def test_refusals(sections, cause):
    assert cause in refusal(f"{{model: single_roll, {sections}}}")


def test_all_the_unknown_names_are_shown_at_once():
    message = refusal("{model: single_roll, let: {a: one + two}, measure: {x: three(a)}}")
    assert [name for name in ("'one'", "'two'", "'three'") if name not in message] == []


@pytest.mark.parametrize("question", ["matches(hand) >= 3", "highest(hand) == 6", "count(hand == 6)", "size(hand)"])
@pytest.mark.parametrize("rule", ["start: {hand: 5d6}, step: {hand: hand}", "start: {hand: 0}, step: {hand: 5d6}"])
def test_a_pool_that_is_kept_in_the_state_cannot_be_asked_about_its_dice(rule, question):
    assert "has become its total" in refusal(f"{{model: chain, {rule}, until: {{done: {question}}}}}")


def test_a_chain_sees_how_many_rounds_are_finished():
    tables = sweep(from_yaml("{model: chain, start: {n: 0}, step: {n: 1}, until: {done: rounds >= 3}}"))
    assert chances(tables, "rounds") == {3: 1}


def test_definitions_that_would_grow_without_bound_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "RESOLVED_PARTS", 20_000)  # the real limit takes some seconds to reach
    doubling = {"f0(x)": "x + d6"} | {f"f{n + 1}(x)": f"f{n}(x) + f{n}(x)" for n in range(30)}
    deep = {"f0(x)": "x"} | {f"f{n + 1}(x)": f"f{n}(x) + 1" for n in range(60)}
    for define in (doubling, deep):
        assert "written out" in refusal({"model": "single_roll", "define": define, "measure": {"x": "f30(1)"}})


@pytest.mark.parametrize(
    ("expression", "column"),
    [("d6 + beats(300d100, 300d100)", 6), ("1 + matches(each(x + d20 for x in 30d20))", 5), ("d9 + d9000 * d9000", 12)],
)
def test_a_rule_too_large_points_at_its_large_part(expression, column, monkeypatch):
    monkeypatch.setattr(limits, "SOLVE_SECONDS", 2)  # the real limit takes some seconds to reach
    message = refusal({"model": "single_roll", "grid": {"dice": expression}})
    assert "too large to solve" in message
    assert f"^ column {column}" in message
