"""Constants, words and fractions, as a designer writes them. Each figure is worked out by hand."""

from fractions import Fraction

import pytest

from support import from_yaml, refusal, warned


def study(rule, sections=""):
    return {"model": "single_roll", "measure": {"x": rule}, "fractions": True} | from_yaml(f"{{{sections}}}")


def results(rule, sections=""):
    tables, warnings = warned(study(rule, sections))
    assert warnings == []
    return [Fraction(fraction) for fraction in tables.summary["fraction"]]


CLASSES = "grid: {c: [Fighter, Rogue]}"
WEAPONS = "grid: {w: {sword: d8, axe: d6}}"
WORKED_OUT = [
    # Constants
    ("b + n", "constants: {a: 2, b: a * 3}, grid: {n: 1..2}", "7 8"),
    ("r == f()", "constants: {r: d6}, define: {f(): r}", "1"),
    ("highest(repeat(2, r))", "constants: {r: d6}", "161/36"),
    ("d20 >= e", "constants: {c: 20, e: c - 1}, grid: {c: [19, 20]}", "3/20 1/10"),
    ("d20 >= c", "constants: {c: 20}, grid: [{c: 19}, {n: 1}]", "1/10 1/20"),
    ("r", "constants: {c: 3}, grid: {r: (c)d6}", "21/2"),
    ("draw(1, bag)", "constants: {c: 3}, decks: {bag: {1: c, 2: 1}}", "5/4"),
    ("chance(t)", "constants: {t: 1/3}", "1/3"),
    ("t", "constants: {t: 7/2 + 1}", "4"),
    ("k == 'rogue'", f"{CLASSES}, constants: {{k: c}}", "0 1"),
    ("k == c", f"{CLASSES}, constants: {{k: Fighter}}", "1 0"),
    ("exact + floor + chance(1)", "constants: {exact: 2, floor: 1}, define: {chance(x): 5}", "8"),
    # Words
    ("c == 'ROGUE' and c != “Fighter”", CLASSES, "0 1"),
    ("w == 'axe'", WEAPONS, "0 1"),
    ("is_axe(w) * w", f"{WEAPONS}, define: {{is_axe(p): p == 'axe'}}", "0 7/2"),
    ("w == v", "grid: {w: {sword: 3, axe: 4}, v: {sword: 4}}", "0 1"),
    ("w == v", "grid: {w: {a: {n: 1}, b: {n: 2}}, v: {a: {n: 2}}}", "1 0"),
    ("w.kind == v.fears", "grid: {w: {a: {kind: Cold Iron}, b: {kind: ice}}, v: {z: {fears: cold iron}}}", "1 0"),
    ("hit_die(c)", f"{CLASSES}, define: {{hit_die: {{Fighter: d10, rogue: d8, Bard: d6}}}}", "11/2 9/2"),
    ("loot(d6) == 'half-orc'", "define: {loot: {1..3: Mire Rat, 4..5: Half-Orc, 6: Gold}}", "1/3"),
    ("worth('gem')", "define: {worth: {gem: 5, otherwise: 1}}", "5"),
    ("worth(find)", "constants: {find: gem}, define: {worth: {gem: 5, otherwise: 1}}", "5"),
    ("c == 'no'", "grid: {c: [light, 'no']}", "0 1"),
    ("c == 'Sword +1'", "grid: {c: [3rd Legion, Orc (elite), Fire/Ice, Sword +1, Élan]}", "0 0 0 1 0"),
    # Fractions
    ("floor(2d6 * 1.5)", "", "41/4"),
    ("round(-2.5) + 10 * round(2.5)", "", "28"),
    ("floor(-7 / 2) + 10 * ceil(-7 / 2)", "", "-34"),
    ("floor(max(7 / 2, 1) * 2)", "", "7"),
    ("floor((7 / 2)d6)", "", "21/2"),
    ("floor(half(7) * 2)", "define: {half(a): a / 2}", "6"),
    ("floor(twice(7 / 2))", "define: {twice(a): a * 2}", "7"),
    ("2.0 * 7 / 4", "", "3"),
    ("0.1 + 0.2 == 0.3", "", "1"),
    ("count(3d6 >= 3.5)", "", "3/2"),
    ("chance(150%) + chance(-5%) + chance(1 - 35%)", "", "33/20"),
    ("chance(1 / d4)", "", "25/48"),
    ("repeat(2, lucky) == 1", "let: {lucky: chance(50%)}", "1/2"),
    ("chance(p)", "grid: {p: 10%..50% step 20%}", "1/10 3/10 1/2"),
    ("chance(w.p)", "grid: {w: {a: {p: 35%}, b: {p: 0.5}}}", "7/20 1/2"),
    # An axis of fractions passes through whole numbers.
    ("chance(p)", "grid: {p: 0..2 step 0.5}", "0 1/2 1 1 1"),
    ("chance(p * n)", "grid: {p: [0.1, 1], n: 1..2}", "1/10 1/5 1 1"),
    ("p > 35%", "grid: {p: [0.1, 1]}", "0 1"),
    # Cells that are left out
    ("6 / n", "grid: {n: 0..2}, where: n > 0", "6 3"),
    ("n", "grid: {n: 1..3, c: [Bard, Rogue]}, constants: {top: 1}, where: n <= top or c == 'Rogue'", "1 1 2 3"),
    ("hits(p)", "grid: {n: 1..2}, where: n > 1, let: {p: '2d{hit, miss}'}, define: {hits(q): q.hit}", "1"),
    ("w", f"{WEAPONS}, where: w == 'axe'", "7/2"),
]


@pytest.mark.parametrize(("rule", "sections", "expected"), WORKED_OUT, ids=[rule for rule, *_ in WORKED_OUT])
def test_what_is_worked_out_by_hand(rule, sections, expected):
    assert results(rule, sections) == [Fraction(value) for value in expected.split()]


def test_a_constant_has_no_column_and_an_axis_of_fractions_has_floats():
    tables, _ = warned(study("floor(p * c)", "constants: {c: 8}, grid: {p: [25%, 1.5, 2]}"))
    assert "c" not in tables.summary
    assert (tables.summary["p"].dtype, list(tables.summary["p"])) == ("float64", [0.25, 1.5, 2])


@pytest.mark.parametrize(
    ("rule", "sections", "delta"),
    [
        ("d20 >= e", "constants: {c: 20, e: c - 1}, baseline: {c: 19}", -0.05),
        ("chance(c)", "constants: {c: 35%}, baseline: {c: 1/4}", 0.1),
        ("n", "grid: {n: 1..2}, where: n > 1, baseline: {n: 1}", 1),
    ],
)
def test_a_baseline_may_set_a_constant_or_a_cell_that_was_left_out(rule, sections, delta):
    tables, warnings = warned(study(rule, sections))
    assert (list(tables.summary["delta"]), warnings) == ([pytest.approx(delta)], [])


@pytest.mark.parametrize(
    ("rule", "sections", "words"),
    [
        ("b", "constants: {b: a * 3, a: 2}", "'a' is not set yet"),
        ("c", "constants: {c: 3}, let: {c: 2}", "already taken"),
        ("c", "constants: {c: [1, 2]}", "Several go under `grid`"),
        ("c + 1", CLASSES, 'Compare it, as in c == "Fighter"'),
        ("c == 'Rogue' or 'Fighter'", CLASSES, "Compare it, as in class == 'Fighter'"),
        ("c < 'Rogue'", CLASSES, "words have no order"),
        ("c == 1", CLASSES, "A word goes only with words"),
        ("c == Rogue", CLASSES, "put it in quotation marks"),
        ("c == 'Rouge'", CLASSES, "unknown word 'Rouge'. Did you mean 'Rogue'?"),
        ("c == who", f"{CLASSES}, constants: {{who: Rouge}}", "who: unknown word 'Rouge'. Did you mean 'Rogue'?"),
        ("c", "constants: {c: 1..3}", "Several go under `grid`"),
        ("c.hp", CLASSES, "'c' is a word, and no row"),
        ("t(c)", f"{CLASSES}, define: {{t: {{Rouge: 1, otherwise: 0}}}}", "word 'Rouge'. Did you mean 'Rogue'?"),
        ("t(c)", f"{CLASSES}, define: {{t: {{Fighter: 1}}}}", "t can be asked for Rogue, and has no row"),
        ("1", "grid: {c: [Dagger, d4]}", "An axis holds one kind or the other"),
        ("d6 * 1.5", "", "Write floor(d6 * 1.5)"),
        ("(1.5)d6", "", "Write floor(1.5)"),
        ("p", "grid: {p: [2, 1.5]}", "Write floor(p)"),
        ("35%", "", "Write chance(35%)"),
        ("chance(35)", "", "Write chance(35%)"),
        ("chance(35 %)", "", "Write `chance(35%)`"),
        ("chance(n)", "grid: {n: [1, 35]}", "Write chance(n / 100)"),
        ("chance(d6 > 3)", "", "this is a test"),
        ("chance(1 / (d2 - 1))", "", "divide by zero"),
        ("d100 <= b + n", "constants: {b: 35%, n: 2}", "`d100 <= 100 * b + n` to count in points, or `chance("),
        ("1 - p > 50%", "constants: {p: 35%}", "write 100% for the whole"),
        ("floor(d6 * 0.123456789012345678901234)", "", "too many digits"),
        ("1", "grid: {p: 0.5..2}", "needs its step"),
        ("1", "grid: {p: 10%..50 step 5%}", "mixes percentages with plain numbers"),
        ("n", "grid: {n: 1..4}, where: n <= d4", "`where` rolls no dice"),
        ("n", "grid: {n: 1..4}, where: n > 9", "no cell passes"),
    ],
)
def test_refusals(rule, sections, words):
    assert words in refusal(study(rule, sections))


@pytest.mark.parametrize("sections", ["start: {s: 1.5}, step: {s: s}", "start: {s: 1}, step: {s: s * 1.5}"])
def test_the_state_keeps_no_fraction(sections):
    assert "Write floor(" in refusal(f"{{model: chain, {sections}, until: {{over: s > 3}}}}")


@pytest.mark.parametrize(
    ("rule", "sections", "value", "fix"),
    [
        ("p", "grid: {p: 1/3}", 0, "Write 0.3333 for the fraction"),
        ("w.p", "grid: {w: {a: {p: 3/2}}}", 1, "Write 1.5 for the fraction"),
        ("p <= 1/2", "constants: {p: 1/4}", 0, "Write `p <= 0.5` for the fraction"),
        ("chance(p)", "let: {p: 1/4}", 0, "Write `0.25` for the fraction"),
        ("floor(4 * p)", "grid: {p: [0.25, 0]}, where: p <= 1/2", 0, "Write `p <= 0.5` for the fraction"),
        ("17%-5", "", -3, "if % is a percent sign"),
    ],
)
def test_what_looks_like_a_fraction_and_is_none_draws_one_warning(rule, sections, value, fix):
    tables, (warning,) = warned(study(rule, sections))
    assert list(tables.summary["exact"]) == [value]
    assert fix in warning


def test_a_built_in_game_keeps_only_the_cells_that_pass():
    grid = {"rule": ["original", "advantage"], "saves": "2..3"}
    tables, _ = warned({"model": "death_saves", "grid": grid, "where": "rule == 'advantage' or saves == 3"})
    cells = set(zip(tables.summary["rule"], tables.summary["saves"], strict=True))
    assert cells == {("original", 3), ("advantage", 2), ("advantage", 3)}
