"""What is accepted, but probably not meant: each warning shows the other spelling, and a way to go quiet."""

import pytest

from dicesweep.config.load import load_config
from language.offers import offers, quiet_mean, table_rows
from support import metric, run_in_process, say, warned, write_config

NAMES = {"attack": "d6 + 1", "p": "2d6", "Attacks": "2"}


def one_warning(typed):
    tables, (message,) = warned({"model": "single_roll", "let": NAMES, "measure": {"x": typed}})
    return metric(tables, "x"), message


@pytest.mark.parametrize(
    ("typed", "here", "meant"),
    [
        ("6d(4d6kh3)", 39.7338, 73.4676),
        ("(Attacks)d(attack)", 5.5, 9),
        ("2d(2d2)kh1", 7 / 16 + 11 / 9 + 25 / 32, 27 / 8),
        ("d(6 if attack > 4 else 2)", 2.5, 4),
        ("attack + attack == 4", 1 / 6, 1 / 36),
        ("1 + attack + 3 + ATTACK - 2 == 6", 1 / 6, 1 / 36),
        ("(attack > 4) + (attack > 4) == 2", 1 / 2, 1 / 4),
        ("attack / 2 + attack / 2 == 2", 1 / 3, 1 / 9),
        ("max(attack, attack)", 4.5, 197 / 36),
        ("max(p, 3)", 253 / 36, 8),
        ("min(4, p)", 140 / 36, 6),
        ("1d20>15", 0.25, 0.3),
        ("2d20kh1>15", 0.4375, 0.51),
        ("4d6kh1<4", 0.0625, 16 / 81),
        ("d20>attacks+1", 0.85, 0.9),
        ("1d20cs20+5", 5.05, 15.5),
        ("2d20kh1cs>=19 + 5", 5.19, 18.825),
        ("2d20kl1ro1", 1 + 2470 * (21 / 400) ** 2, 8.10125),
        ("4d6dl1rr1", 15 - 979 / 625, (15869 + 3 * 193) / 1296),
        ("2d4kh1!!", 14 / 3, 25 / 8 + 7 / 16 * 10 / 3),
    ],
)
def test_a_warning_offers_the_other_meaning_and_this_one(typed, here, meant):
    mean, message = one_warning(typed)
    (other, _), (same, purpose) = offers(message)
    assert purpose == "to keep this meaning"
    means = [mean, quiet_mean(same, **NAMES), quiet_mean(other, **NAMES)]
    assert means == pytest.approx([here, here, meant], abs=1e-4)


@pytest.mark.parametrize(
    "typed",
    [
        "d20>=15", "d20 > 15", "count(d20>15)", "d20>d20", "1d100cs<=20", "5d10cs10 + 1", "4d6ro1kh3", "(attack)d6",
        "d(attacks)", "attacks + attacks", "d6 + d6", "attack + p", "attack * attack", "max(attack, 3)", "max(2d6, 3)",
        "max(p, attack)",
    ],
)  # fmt: skip
def test_clear_spellings_are_quiet(typed):
    assert warned({"model": "single_roll", "let": NAMES, "measure": {"x": typed}})[1] == []


@pytest.mark.parametrize("row", table_rows("Warnings"), ids=lambda row: row[0])
def test_the_page_shows_the_spellings_that_are_offered(row):
    typed, _, *spellings = (cell.strip("`") for cell in row)
    assert [text for text, _ in offers(one_warning(typed)[1])] == spellings


def test_a_long_rule_is_quoted_in_part():
    _, message = one_warning("1 + " * 30 + "max(p, 3)")
    assert message.startswith("`max(p, 3)` limits")


@pytest.mark.parametrize(
    ("study", "count"),
    [
        ("{model: single_roll, grid: {w: [2, d6, d8]}, measure: {x: w + w}}", 1),
        ("{model: single_roll, grid: {dice: [d20>15, d20>16, d20]}}", 2),
        ("{model: single_roll, grid: {dice: d20}, baseline: {dice: d20>15}}", 1),
        ("{model: death_saves, grid: {bonus: 2d(d4)}}", 1),
        ("{model: chain, start: {n: d4}, step: {n: n + n}, until: {big: n > 9}}", 0),
        ("{model: chain, start: {n: 0}, let: {r: d4}, step: {n: n + r + r}, until: {big: n > 9}}", 1),
        ("{model: ten_thousand_turn, grid: {scoring: [zilch, family]}}", 1),
        ("{model: ten_thousand_turn, grid: {scoring: {mine: {extends: farkle, 1: 50}}}}", 1),
        ("{model: ten_thousand_turn, baseline: {scoring: farkle}}", 1),
        ("{model: ten_thousand_turn, grid: {scoring: zilch, hand_size: 5}}", 0),
        ("{model: ten_thousand_turn, grid: {scoring: farkle, dice_in_hand: 6}}", 0),
        ("{model: ten_thousand, grid: {scoring: farkle}}", 1),
        ("{model: ten_thousand, grid: {scoring: farkle, dice_in_hand: 1..6}}", 0),
        ("{model: ten_thousand, grid: {scoring: zilch, dice_in_hand: 1..6}}", 1),
    ],
)
def test_every_part_of_a_study_is_looked_at(study, count):
    assert len(warned(study)[1]) == count


def test_many_warnings_are_counted():
    _, messages = warned({"model": "single_roll", "grid": {"dice": [f"d100>{n}" for n in range(50)]}})
    assert messages[10:] == ["there are 40 more warnings."]


def test_the_hand_that_zilch_is_played_with():
    study = {"model": "ten_thousand_turn", "grid": {"scoring": "zilch", "min_bank": 300}}
    (message,) = warned(study)[1]
    assert [text for text, _ in offers(message)] == ["hand_size: 6", "hand_size: 5"]
    tables, quiet = warned(study | {"grid": study["grid"] | {"hand_size": 6}})
    assert (round(metric(tables, "score"), 1), quiet) == (623.0, [])


def test_a_warning_reaches_odds_check_and_the_report(tmp_path):
    assert say("odds", "1d20<15")[0].startswith("dicesweep: warning: `1d20<15` leaves out the bound")
    assert "rounds down" in say("odds", "/r d6/2")[0]
    config = write_config(tmp_path, "model: single_roll\ntrials: 0\nmeasure:\n  hit: 1d20<15\nplots: {}")
    (located,) = load_config(config).studies[0].located_warnings
    assert located.startswith(f"{config}:4: study 'config': `1d20<15`")
    assert located in " ".join(say("check", str(config)))
    run_in_process(config, tmp_path / "out")
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<code>1d20 &lt;= 15</code> to include it" in report
    assert str(tmp_path) not in report
