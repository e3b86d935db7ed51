"""A reader's jobs, in Chromium and in Firefox: read, look up, save and print, on a laptop and on a phone."""

import io
import re
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

from dicesweep.common.writing import percent
from present.browsers import PHONE, report_of

pytestmark = pytest.mark.xdist_group("browsers")

GAME = """
title: Tin & Tallow
notes: A small game of candles.
trials: 0
studies:
  pool:
    model: single_roll
    grid: {pool_size: 1..30, target: 2..6, needed: 1..3}
    measure: {success: count((pool_size)d6 >= target) >= needed}
    plots:
      lines: {kind: line, x: pool_size, y: success, color: target, where: {needed: 1, pool_size: 1..4, target: 4..6}}
      bars: {kind: bar, x: target, y: success, where: {needed: 1, pool_size: 1}, y_range: [0, 100%]}
      tiles: {kind: heatmap, x: pool_size, y: target, fill: success, where: {needed: 2, pool_size: 1..12}}
  rerolls:
    model: single_roll
    grid: {bonus: 0..1}
    let: {first: 3d6, second: choose_reroll(first), final: choose_reroll(second)}
    measure: {total: final + bonus}
    maximise: total
    policy: true
    plots: {}
"""
FIGHT = """
trials: 0
model: chain
plots: {}
sheets: {beasts: beasts.csv}
teams:
  party: {Knight: {hp: 3}}
  foes: {Rat: {from: beasts("<i>Rat</i>"), copies: 2}}
round: |
  for m in party + foes:
    if m.hp > 0:
      m.hp -= d2  # for the author alone
until: {over: rounds == 1}
measure: {left: sum(m.hp for m in foes)}
"""
WIDE = "{trials: 0, model: single_roll, plots: {}, grid: {a: 1..70, b: 1..30}, measure: {loss: -2000 - 31 * a - b}}"
DOZEN = """
title: Ember and Ash
notes: Twelve questions about the second printing.
trials: 50
studies:
  fair:
    model: single_roll
    grid: {bonus: 0..3, dc: 5..20}
    measure: {success: d20 + bonus >= dc}
    find: {even_up_to: {vary: dc, last: success >= 50%}}
    expect: {never_hopeless: success >= 10%, easier_with_a_bonus: success >= previous(success over bonus)}
    plots: {}
""" + "".join(
    f"""  blade_{number}:
    model: single_roll
    title: How much damage does blade number {number} deal in a round?
    grid: {{weapon: {{greatsword: 2d6, warhammer: d10}}, armour_class: 10..20}}
    measure: {{damage_per_round: weapon + {number} if d20 >= armour_class else 0}}
    plots: {{}}
"""
    for number in range(11)
)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return report_of(GAME, tmp_path_factory.mktemp("game"))


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return report_of(f"studies: {{wide: {WIDE}}}", tmp_path_factory.mktemp("wide"))


@pytest.fixture(scope="module")
def dozen(tmp_path_factory):
    return report_of(DOZEN, tmp_path_factory.mktemp("dozen"))


def test_a_dozen_studies_open_on_one_screen(opened, dozen):
    tab = opened(dozen)
    assert tab.evaluate("document.title") == tab.texts("h1")[0] == "Ember and Ash"
    assert tab.texts("header .broken a") == ["Fair"]
    assert "“Never hopeless” is broken in 1 of 64 cases." in tab.texts("header .broken")[0]
    assert tab.each("header .holds a", "[node.textContent, node.hash]") == [["Easier with a bonus", "#study-fair"]]
    gists = tab.texts("nav .gist")
    assert gists[0].startswith("Even up to DC 11 (bonus 0), DC 12 (bonus 1)")
    assert gists[1] == (
        "Mean damage per round: from 0.28 (warhammer, armour class 20) to 3.85 (greatsword, armour class 10)."
    )
    assert tab.each("nav li > a", "node.hash") == tab.each("section", "'#' + node.id")
    assert len(gists) == 12
    assert tab.boxes("nav")[0]["bottom"] <= tab.evaluate("innerHeight") <= 720


def test_a_round_keeps_its_indents_on_a_phone_beside_its_teams_and_sheets(opened, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "beasts.csv").write_text("Beast,HP,Plot\n<i>Rat</i>,2,secret\nOgre,9,secret\n")
    tab = opened(report_of(FIGHT, tmp_path), PHONE)
    lines = tab.each(".rules code", "node.innerText")
    assert lines[:2] == ["Knight: hp 3", 'Rat × 2: beasts("<i>Rat</i>")']
    assert lines[3:6] == ["for m in party + foes:", "  if m.hp > 0:", "    m.hp -= d2"]
    assert tab.rows(".sheet") == [["<i>Rat</i>", "2"]]
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_charts_draw_the_tables_values(opened, game):
    tab = opened(game)
    ticks = dict(zip(tab.texts("#plot-bars text"), tab.boxes("#plot-bars text"), strict=True))
    whole = ticks["0%"]["y"] - ticks["100%"]["y"]
    heights = [bar["height"] / whole for bar in tab.boxes('#plot-bars g[fill="#0072b2"] path')]
    assert heights == pytest.approx([5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6], abs=0.003)
    assert {"25.0%", "68.8%", "13.2%"} <= set(tab.texts("#plot-tiles text"))
    assert "target 2: 83.3%" in tab.each("#plot-bars [role=img]", "node.getAttribute('aria-label')")[0]


def test_a_pointer_or_a_key_reads_any_point(opened, game):
    tab = opened(game)
    tab.click("#plot-bars .chart")
    assert re.fullmatch(r"50.0% target 4|33.3% target 5", tab.texts("#plot-bars .tip")[0])
    tab.press("#plot-lines .chart", "Home", "ArrowRight", "ArrowDown")
    assert tab.texts("#plot-lines .tip") == ["55.6% pool size 2, target 5"]


def test_a_chart_is_saved_with_its_title_and_is_light_even_in_the_dark(opened, game):
    tab = opened(game, dark=True)
    shades = "[getComputedStyle(document.body).backgroundColor, getComputedStyle(node).fill]"
    assert tab.each("#plot-bars [font-size='13.9'] text", shades)[0] == ["rgb(21, 24, 28)", "rgb(230, 233, 237)"]
    name, content = tab.download("#plot-tiles .tools button:first-child")
    picture = Image.open(io.BytesIO(content)).convert("RGBA")
    assert (name, picture.getpixel((2, 2))) == ("tiles.png", (255, 255, 255, 255))
    assert (253, 231, 37, 255) in {colour for _, colour in picture.getcolors(1_000_000)}  # the brightest tile
    name, content = tab.download("#plot-bars .tools button:last-child")
    assert name == "bars.svg"
    assert {"Pool", "83.3%", "Bars are exact."} <= set(ElementTree.fromstring(content).itertext())


def test_a_phone_shows_all_that_a_laptop_does(opened, game):
    values = {}
    for size in ((1280, 720), PHONE):
        tab = opened(game, size)
        values[size] = sorted(text for text in tab.texts("svg text") if re.fullmatch(r"[<>]?\d+\.\d+%", text))
    on_laptop, on_phone = values.values()
    assert on_laptop == on_phone
    assert len(on_phone) > 55
    width = tab.evaluate("innerWidth")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width <= 500
    cells = tab.boxes("#policy-rerolls tbody tr:first-child td")
    assert len(cells) == 4
    assert max(cell["right"] for cell in cells) <= width
    assert not any(a["right"] > b["left"] + 1 and a["top"] == b["top"] for a, b in pairwise(cells))


def test_best_play_is_looked_up_by_both_throws(opened, game):
    tab = opened(game)
    for name, value in {"bonus": "0", "first": "2 4 6", "second": "1 4 6"}.items():
        tab.choose(f"#policy-rerolls-only-{name}", value)
    # With two rerolls left a die is worth 4.25, and with one, 3.5.
    assert sorted(tab.rows("#policy-rerolls")) == [
        ["final", "Keep 4 6, and reroll 1", "0.50"],
        ["second", "Keep 6, and reroll 2 4", "0.25"],
    ]


def test_after_back_the_filters_and_the_rows_agree(opened, game):
    tab = opened(game)
    tab.choose("#summary-pool-only-target", "6")
    tab.leave_and_come_back()
    (chosen,) = tab.each("#summary-pool-only-target", "node.value")
    assert tab.rows("#summary-pool")[0] == (["1", "1", "16.7%"] if chosen else ["1", "2", "1", "83.3%"])


def test_every_row_can_be_reached_sorted_filtered_and_pivoted(opened, game):
    tab = opened(game)
    assert tab.texts("#summary-pool .status") == ["The first 25 of 450 rows; the rest are left out."]
    for first in ("0%", ">99.99999%"):
        tab.click("#summary-pool th:last-child button")
        assert tab.rows("#summary-pool")[0][-1] == first
    for name, value in {"across": "target", "down": "needed", "rows": ""}.items():
        tab.choose(f"#summary-pool-{name}", value)
    summary = pd.read_parquet(game.parent / "tables/pool/summary.parquet")
    pivot = summary.pivot(index=["needed", "pool_size"], columns="target", values="exact")
    assert tab.rows("#summary-pool") == [[*map(str, at), *map(percent, row)] for at, row in pivot.iterrows()]
    for name, value in {"across": "", "only-pool_size": "30", "only-target": "6"}.items():
        tab.choose(f"#summary-pool-{name}", value)
    assert tab.rows("#summary-pool")[0] == ["1", percent(1 - (5 / 6) ** 30)]
    assert tab.texts("#summary-pool .status") == ["3 rows. Filtered from 450 rows to Pool size: 30; Target: 6."]


def test_every_link_works_in_a_report_that_was_sent_alone(opened, game):
    tab = opened(game)
    works = "node.protocol === 'data:' || Boolean(node.hash && document.querySelector(node.getAttribute('href')))"
    assert set(tab.each("a", works)) == {True}
    assert tab.each("figure", "node.querySelector('h3 a').hash") == ["#plot-lines", "#plot-bars", "#plot-tiles"]
    name, content = tab.download("#study-pool .files a")
    assert (name, content) == ("pool-summary.csv", (game.parent / "tables/pool/summary.csv").read_bytes())


def test_print_keeps_every_column_whole_under_its_heading(opened, wide):
    tab = opened(wide)
    for name, value in {"across": "b", "rows": ""}.items():
        tab.choose(f"#summary-wide-{name}", value)
    pages = tab.printed_pages()
    printed = set(re.findall(r"−[\d,]+", " ".join(pages)))
    assert printed == {f"−{2000 + 31 * a + b:,}" for a in range(1, 71) for b in range(1, 31)}
    carried_over = [page.split() for page in pages[1:] if page.count("−") > 20 and "The numbers" not in page]
    assert carried_over
    assert all("a" in words[:4] and "b" in words[:4] for words in carried_over)


def test_print_keeps_each_title_with_its_chart(opened, game):
    pages = [" ".join(page.split()) for page in opened(game).printed_pages()]
    parts = [("Success, by target", "Bars are exact"), ("pool size and target", "Lines are exact")]
    for title, caption in parts:
        assert [title in page for page in pages if caption in page] == [True]
    assert "Save as" not in " ".join(pages)
