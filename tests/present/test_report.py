"""What the report holds. test_browsers.py has the jobs that are done in both browsers; these use just Chromium."""

import io

import pytest
from PIL import Image

from dicesweep.common.writing import percent
from dicesweep.present.page import rows
from present.browsers import PHONE, open_alone, report_of
from support import run_in_process, write_config

pytestmark = pytest.mark.xdist_group("standard")

POOLS = """
trials: 0
studies:
  pool:
    model: single_roll
    grid:
      pool_size: 1..30
      target: 2..6   # TODO ask whether 2 is silly
      needed: 1..3
    let:
      # Tidy this before anyone sees it
      hand: (pool_size)d6
    measure:
      success: count(hand >= target) >= needed
    plots:
      lines: {kind: line, x: pool_size, y: success, color: target, where: {needed: 1, pool_size: 1..4, target: 4..6}}
      bars: {kind: bar, x: target, y: success, where: {needed: 1, pool_size: 1}, y_range: [0, 100%]}
"""
# Only the tiles with a high x and a high y are 1.
CORNER = """
trials: 0
model: single_roll
grid: {{x: 1..400, y: {rows}}}
measure: {{corner: x > 200 and y > 5}}
plots: {{map: {{kind: heatmap, x: x, y: y, fill: corner}}}}
"""
NAMED = "{" + ", ".join(f"row{number}: {number}" for number in range(1, 11)) + "}"
# Best play keeps a roll that beats the price of a new one, whose mean is 150.5.
LONG_POLICY = """
trials: 0
model: single_roll
let: {first: d300, price: d200 - 1, again: "choose(no, yes)"}
measure: {score: d300 - price if again else first}
maximise: score
policy: true
plots: {}
"""


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return report_of(POOLS, tmp_path_factory.mktemp("pools"))


def cells(table):
    return table.locator("tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def test_the_standard_report_answers_the_questions(browser, standard, tmp_path):
    results = standard[0] / "results"
    page = open_alone(browser, results / "report.html", tmp_path)
    assert page.locator("figure .chart").count() == len(list((results / "plots").glob("*.png")))
    scenarios = " ".join(page.inner_text("#study-death_save_scenarios").split())
    assert "advantage after 1 failure 87.7% (+28.2)" in scenarios
    assert "In brackets is the change from “original rule” (59.5%)" in scenarios
    assert "Difficulty class 10 (default)" in scenarios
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
    assert [link for link in links if not page.locator(link).count()] == []
    assert page.locator("nav li").count() == page.locator("section").count()
    assert page.locator(":is(h2, h3):not(:has(a)), figure:not(:has(h3))").count() == 0
    assert {"Death saves", "10,000", "Opposed rolls"} <= set(page.locator("nav .game").all_inner_texts())


def test_it_is_legible_on_a_phone(browser, standard, tmp_path):
    page = open_alone(browser, standard[0] / "results" / "report.html", tmp_path, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    texts = page.eval_on_selector_all(
        "svg text:visible",
        """all => all.map(text => [parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a,
                                   text.getBoundingClientRect().left, text.getBoundingClientRect().right])""",
    )
    sizes, lefts, rights = zip(*texts, strict=True)
    assert (min(sizes) > 10.9, min(lefts) >= 0, max(rights) <= 390) == (True, True, True)
    exact = page.locator(".numbers[open] tbody tr:first-child td:not(.axis, .minor)")
    assert max(exact.evaluate_all("all => all.map(cell => cell.getBoundingClientRect().right)")) <= 390


def test_a_part_says_where_the_rest_is_and_is_never_sorted(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 449)
    table = open_alone(browser, report_of(POOLS, tmp_path), tmp_path).locator("#summary-pool")
    assert "only the first 200, so they cannot be sorted or filtered" in table.inner_text()
    assert (tmp_path / "out" / table.locator("code").inner_text()).name == "summary.csv"
    assert (tmp_path / "out" / table.locator("code").inner_text()).exists()
    assert (table.locator("th button").count(), table.locator(".controls select").count()) == (0, 0)


def test_any_row_of_a_long_policy_is_looked_up(browser, tmp_path):
    report = report_of(LONG_POLICY, tmp_path)
    page = open_alone(browser, report, tmp_path)
    assert "60,000 rows" in page.inner_text("#policy-config summary")
    assert report.stat().st_size < 600_000
    assert page.get_by_role("link", name="policy table").get_attribute("href") == "#policy-config"
    for first, price, advice in [(300, 199, ["no", "348.5"]), (100, 50, ["yes", "0.50"]), (101, 50, ["no", "0.50"])]:
        page.select_option("#policy-config-only-first", str(first))
        page.select_option("#policy-config-only-price", str(price))
        assert cells(page.locator("#policy-config")) == [["again", *advice]]


def test_a_finger_or_a_pointer_reads_any_point_and_all_are_listed(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, has_touch=True)
    bars = page.locator('#plot-bars .wide g[fill="#0072b2"] path')
    bars.nth(2).hover()
    assert page.inner_text("#plot-bars .tip") == "50.0% target 4"
    bars.nth(4).tap()
    assert page.inner_text("#plot-bars .tip") == "16.7% target 6"
    page.locator("#plot-lines summary").click()
    page.wait_for_selector("#plot-lines td")
    assert cells(page.locator("#plot-lines")) == [
        [f"pool size {n}, target {target}", percent(1 - ((target - 1) / 6) ** n)]
        for target in (4, 5, 6)
        for n in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize(("rows", "low", "high"), [("1..10", "2", "8"), (NAMED, "row2", "row8")], ids=["up", "down"])
def test_each_of_thousands_of_tiles_is_beside_its_own_label(browser, tmp_path, rows, low, high):
    """Numbers run up the side, and names run down it."""
    picture = open_alone(browser, report_of(CORNER.format(rows=rows), tmp_path), tmp_path).locator(".picture.wide")
    tiles = picture.locator("image").last
    pixels, box = Image.open(io.BytesIO(tiles.screenshot())).convert("RGB"), tiles.bounding_box()

    def colour(across, label):
        tick = picture.get_by_text(label, exact=True).bounding_box()
        return pixels.getpixel((int(across * box["width"]), int(tick["y"] + tick["height"] / 2 - box["y"])))

    assert colour(0.25, low) == colour(0.75, low) == colour(0.25, high) != colour(0.75, high)


def test_dark_on_screen_and_light_on_paper(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, color_scheme="dark")
    shades = """[getComputedStyle(document.body).backgroundColor,
                 getComputedStyle(document.querySelector('svg > [font-size="13.9"] text')).fill]"""
    assert page.evaluate(shades) == ["rgb(21, 24, 28)", "rgb(230, 233, 237)"]
    page.emulate_media(media="print")
    assert page.evaluate(shades) == ["rgb(255, 255, 255)", "rgb(31, 35, 40)"]


def test_print_has_what_is_shown_and_says_what_is_not(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path, (700, 800))
    page.select_option("#summary-pool-rows", "100")
    page.emulate_media(media="print")
    assert page.locator("#summary-pool tbody tr:visible").count() == 100
    assert "The first 100 of 450 rows; the rest are left out." in page.inner_text("#summary-pool")
    page.locator("#summary-pool summary").click()
    closed = page.locator("#summary-pool summary").evaluate("node => getComputedStyle(node, '::after').content")
    assert "left out of this printout" in closed
    assert page.evaluate("document.documentElement.scrollWidth") == 700


def test_the_rules_stand_one_to_a_line_without_the_authors_comments(browser, pools, tmp_path):
    page = open_alone(browser, pools, tmp_path)
    assert page.locator(".rules li").all_inner_texts() == [
        "hand = (pool_size)d6",
        "success = count(hand >= target) >= needed",
    ]
    assert cells(page.locator(".settings"))[1] == ["Target", "2 to 6"]
    assert [word for word in ("TODO", "Tidy") if word in pools.read_text(encoding="utf-8")] == []
    assert page.title() == page.inner_text("h1") == "Pool"


def test_settings_not_in_use_and_notes_for_the_author_are_left_out(tmp_path):
    config = "studies: {s: {model: death_saves, trials: 0, grid: {dc: 9..10, status: 0..1}, plots: {}}}"
    report = report_of(config, tmp_path).read_text(encoding="utf-8")
    assert (">Saves needed<" in report, ">Dice rolled<" in report, "changes nothing" in report) == (True, False, False)


def test_users_text_stays_text(browser, tmp_path):
    nasty = "</title></script><!--<script>alert(1)</script><img src=x onerror=alert(2)> {{ 7 * 7 }} & Épée"
    study = f"model: swap, outputs: gain, title: '{nasty}', notes: '{nasty}', grid: {{label: ['{nasty}', b]}}"
    config = f"{{formats: svg, title: '{nasty}', notes: '{nasty}', studies: {{s: {{{study}}}, t: {{model: swap}}}}}}"
    run_in_process(write_config(tmp_path, config), tmp_path / "out")
    page = open_alone(browser, tmp_path / "out" / "report.html", tmp_path)
    parts = ("h1", "header .notes", "nav a", "section h2", "section .notes", ".numbers tbody td")
    assert [page.title(), *(page.locator(part).first.inner_text() for part in parts)] == [nasty] * 7
    assert nasty.replace(" ", "") in "".join(page.locator(".wide text").all_text_contents()).replace(" ", "")
    assert {path.suffix for path in (tmp_path / "out" / "plots").iterdir()} == {".svg"}
