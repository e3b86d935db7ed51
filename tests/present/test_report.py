"""The report, in a real browser."""

import shutil

import pandas as pd
import pytest

from dicesweep.common.writing import percent
from dicesweep.present.page import rows
from support import run_in_process, write_config

pytestmark = pytest.mark.xdist_group("standard")

DRAWN = "[...document.querySelectorAll('.picture')].every(picture => picture.querySelector('svg text'))"
POOLS = """
trials: 0
studies:
  pool:
    model: single_roll
    grid:
      pool_size: 1..30
      target: 2..6   # a die this high is a hit
      needed: 1..3
    let:
      # The whole pool at once
      hand: (pool_size)d6
    measure:
      success: count(hand >= target) >= needed   # enough hits
    plots:
      lines: {kind: line, x: pool_size, y: success, color: target, where: {needed: 1, pool_size: 1..4, target: 4..6}}
      bars: {kind: bar, x: target, y: success, where: {needed: 1, pool_size: 1}, y_range: [0, 100%]}
      tiles: {kind: heatmap, x: pool_size, y: target, fill: success, where: {needed: 2, pool_size: 1..4}}
"""


def open_alone(browser, report, folder, width=1200, **options):
    """The report with nothing beside it and no network, as someone who was sent it would open it."""
    alone = shutil.copy(report, folder / "sent.html")
    page = browser.new_context(offline=True, viewport={"width": width, "height": 800}, **options).new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(("data:", alone.as_uri())) or trouble.append(request.url))
    page.goto(alone.as_uri())
    page.wait_for_function(DRAWN, timeout=120_000)
    assert trouble == []
    return page


def report_of(config, folder):
    run_in_process(write_config(folder, config), folder / "out")
    return folder / "out" / "report.html"


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return report_of(POOLS, tmp_path_factory.mktemp("pools"))


def cells(table):
    return table.locator("tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def test_the_standard_report_answers_the_questions(browser, standard, tmp_path):
    results = standard[0] / "results"
    page = open_alone(browser, results / "report.html", tmp_path)
    assert page.locator("figure .chart").count() == len(list((results / "plots").glob("*.png")))
    scenarios = page.inner_text("#study-death_save_scenarios")
    assert "advantage after 1 failure: 87.7%, up 28.2 points from 59.5%" in scenarios
    assert "Difficulty class: 10 (default)" in scenarios
    assert "Check passed" in scenarios
    for finding in page.locator(".findings dd").all():
        said = finding.locator("li").all_text_contents()
        assert len(set(said)) == len(said)
    assert "259.5" in page.inner_text("#study-keep_one_or_two")
    assert "1/36" in page.inner_text("#study-two_d6")
    assert "1 in 450 million" in page.inner_text("#study-disadvantage_rolltimes .findings")
    page.select_option("#summary-advantage_rolltimes-rows", label="all")
    assert page.locator("#summary-advantage_rolltimes tbody tr").count() == 400
    links = page.eval_on_selector_all("a:not([href^=data])", "links => links.map(link => link.getAttribute('href'))")
    assert [
        link for link in links if not (page.locator(link).count() if link[0] == "#" else (results / link).exists())
    ] == []
    assert page.locator("nav li").count() == page.locator("section").count()
    assert page.locator(":is(h2, h3, h4):not(:has(a))").count() == 0
    assert {"Death saves", "10,000", "Opposed rolls"} <= set(page.locator("nav .game").all_inner_texts())


def test_it_is_legible_on_a_phone(browser, standard, tmp_path):
    page = open_alone(browser, standard[0] / "results" / "report.html", tmp_path, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    texts = page.eval_on_selector_all(
        "svg text:not(:empty)",
        """all => all.map(text => [parseFloat(text.getAttribute('font-size')) * text.ownerSVGElement.getScreenCTM().a,
                                   text.getBoundingClientRect().left, text.getBoundingClientRect().right])""",
    )
    sizes, lefts, rights = zip(*texts, strict=True)
    assert (min(sizes) > 10.9, min(lefts) >= 0, max(rights) <= 390) == (True, True, True)
    exact = page.locator(".numbers[open] tbody tr:first-child td:not(.axis, .minor)")
    assert max(exact.evaluate_all("all => all.map(cell => cell.getBoundingClientRect().right)")) <= 390


def test_every_row_can_be_reached_sorted_and_filtered(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    table = page.locator("#summary-pool")
    assert "The first 25 of 450 rows" in table.inner_text()
    for first in ("0%", ">99.99999%"):
        table.get_by_role("button", name="Exact").click()
        assert cells(table)[0][-1] == first
    page.select_option("#summary-pool-only-pool_size", "30")
    page.select_option("#summary-pool-only-target", "6")
    assert cells(table)[0] == ["1", percent(1 - (5 / 6) ** 30)]
    assert "3 rows. Filtered from 450 rows to Pool size: 30; Target: 6." in table.inner_text()


def test_a_pivot_holds_the_tables_values(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    for name, value in {"across": "target", "down": "needed", "rows": ""}.items():
        page.select_option(f"#summary-pool-{name}", value)
    summary = pd.read_parquet(pools.parent / "tables/pool/summary.parquet")
    pivot = summary.pivot(index=["needed", "pool_size"], columns="target", values="exact")
    assert cells(page.locator("#summary-pool")) == [[*map(str, at), *map(percent, row)] for at, row in pivot.iterrows()]


def test_a_part_is_never_sorted_as_if_it_were_the_whole(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 449)
    table = open_alone(browser, report_of(POOLS, tmp_path), tmp_path).locator("#summary-pool")
    assert "only the first 200, so they cannot be sorted or filtered" in table.inner_text()
    assert (table.locator("th button").count(), table.locator(".controls select").count()) == (0, 0)


def test_charts_draw_the_tables_values(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    boxes = "all => all.map(shape => shape.getBoundingClientRect().toJSON())"
    grid = page.locator("#plot-bars .mark-rule").first.locator("line").evaluate_all(boxes)
    whole = grid[0]["y"] - grid[-1]["y"]  # from 0% to 100%
    heights = [bar["height"] / whole for bar in page.locator("#plot-bars .mark-rect path").evaluate_all(boxes)]
    assert heights == pytest.approx([5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6], abs=0.002)
    assert {"25.0%", "68.8%", "13.2%"} <= set(page.locator("#plot-tiles svg text").all_text_contents())
    page.locator("#plot-lines summary").click()
    page.wait_for_selector("#plot-lines td")
    assert cells(page.locator("#plot-lines")) == [
        [f"pool size = {n}, target = {target}", percent(1 - ((target - 1) / 6) ** n)]
        for target in (4, 5, 6)
        for n in (1, 2, 3, 4)
    ]
    assert "target = 2: 83.3%" in page.locator("#plot-bars [role=img]").get_attribute("aria-label")


def test_a_pointer_a_finger_or_a_key_reads_any_point(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, has_touch=True)
    bars = page.locator("#plot-bars .mark-rect path")
    bars.nth(2).hover()
    assert page.inner_text("#plot-bars .tip") == "50.0% target = 4"
    bars.nth(4).tap()
    assert page.inner_text("#plot-bars .tip") == "16.7% target = 6"
    page.focus("#plot-lines .stage")
    for key in ("Home", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert page.inner_text("#plot-lines .tip") == "55.6% pool size = 2, target = 5"


def test_dark_on_screen_and_light_on_paper(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, color_scheme="dark")
    shades = """[getComputedStyle(document.body).backgroundColor,
                 getComputedStyle(document.querySelector('text[font-weight]')).fill]"""
    assert page.evaluate(shades) == ["rgb(21, 24, 28)", "rgb(230, 233, 237)"]
    page.emulate_media(media="print")
    assert page.evaluate(shades) == ["rgb(255, 255, 255)", "rgb(31, 35, 40)"]


def test_print_has_what_is_shown_and_says_what_is_not(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, width=700)
    page.select_option("#summary-pool-rows", "100")
    page.emulate_media(media="print")
    assert page.locator("#summary-pool tbody tr:visible").count() == 100
    assert "The first 100 of 450 rows; the rest are left out." in page.inner_text("#summary-pool")
    page.locator("#summary-pool summary").click()
    closed = page.locator("#summary-pool summary").evaluate("node => getComputedStyle(node, '::after').content")
    assert "left out of this printout" in closed
    assert page.evaluate("document.documentElement.scrollWidth") == 700


def test_the_rules_stand_one_to_a_line_with_their_comments(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    assert page.locator(".rules li").all_inner_texts() == [
        "hand = (pool_size)d6 The whole pool at once",
        "success = count(hand >= target) >= needed enough hits",
    ]
    assert "Target: 2 to 6 (a die this high is a hit)" in page.inner_text(".settings")


def test_settings_not_in_use_and_notes_for_the_author_are_left_out(tmp_path):
    config = "studies: {s: {model: death_saves, trials: 0, grid: {dc: 9..10, status: 0..1}, plots: {}}}"
    report = report_of(config, tmp_path).read_text(encoding="utf-8")
    assert ("Saves needed:" in report, "Dice rolled:" in report, "changes nothing" in report) == (True, False, False)
    assert "BSD-3-Clause" not in report  # with no chart, it needs no library


def test_downloads_are_named_for_their_study(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    with page.expect_download() as started:
        page.get_by_role("link", name="summary as CSV").click()
    assert started.value.suggested_filename == "pool-summary.csv"
    assert started.value.path().read_bytes() == (pools.parent / "tables/pool/summary.csv").read_bytes()


def test_users_text_stays_text(browser, tmp_path):
    nasty = "</title></script><!--<script>alert(1)</script><img src=x onerror=alert(2)> {{ 7 * 7 }} & Épée"
    study = f"model: swap, outputs: gain, title: '{nasty}', notes: '{nasty}', grid: {{label: ['{nasty}', b]}}"
    page = open_alone(browser, report_of(f"{{formats: svg, studies: {{s: {{{study}}}}}}}", tmp_path), tmp_path)
    parts = ("section h2", ".notes", "tbody td", ".legend li")
    assert [page.locator(part).first.inner_text() for part in parts] == [nasty] * 4
    assert {path.suffix for path in (tmp_path / "out" / "plots").iterdir()} == {".svg"}
