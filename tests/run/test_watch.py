"""`dicesweep watch`: the real command, in a real browser."""

import http.client
import json
import os
import re
import shutil
import signal
import time
import zipfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect

from dicesweep.config.load import load_config
from dicesweep.config.sharing.overrides import set_as_overrides
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store.claim import claimed
from dicesweep.run.store.folder import Folder
from dicesweep.run.watch.server import serving
from dicesweep.run.watch.session import first_status
from dicesweep.run.watch.shown import ShownReport
from dicesweep.run.watch.status import Board, Status
from dicesweep.run.workers.parent import Workers
from dicesweep.run.workers.schedule import Schedule, due
from forked import Forked
from support import (
    ROOT,
    forked,
    is_alive,
    is_working,
    run_in_process,
    snakemake,
    snapshot,
    wait_until,
    write_config,
)

CONFIG = """\
studies:
  pool:
    model: single_roll
    title: A pool of d6s
    grid:
      pool_size: 1..8
      target: [4, 5, 6]
    let:
      hand: (pool_size)d6
    measure:
      success: count(hand >= target) >= 2
"""
ONE_DIE = "  one: {model: single_roll, title: One die, measure: {high: d20 > 13}}\n"
ENDLESS = "  endless: {model: death_saves, trials: 1e10, split_by: [], plots: {}}\n"
OLD = "Out of date: these are old results."
UNSURE = "May be out of date."
MISTAKE = "Out of date: the file has a mistake."
expect.set_options(timeout=60_000)


class Watching:
    def __init__(self, process, folder):
        self.process, self.folder, self.config = process, folder, folder / "config" / "config.yaml"
        self.address = self.until(r"http://\S+")[0]

    def said(self):
        return self.process.output

    def until(self, pattern, times=1):
        wait_until(lambda: len(re.findall(pattern, self.said())) >= times or self.process.returncode is not None)
        assert self.process.returncode is None, self.said()
        return re.findall(pattern, self.said())


@contextmanager
def watching(folder, text, *flags):
    """Only a config with endless work needs workers, which can be stopped part way."""
    write_config(folder, text)
    with Forked("dicesweep", ["watch", *(flags or ["--no-browser"])], folder, workers=ENDLESS in text) as process:
        yield Watching(process, folder)
        if process.returncode is None:
            os.kill(process.pid, signal.SIGTERM)
        process.wait(30)
        assert "Traceback" not in process.output


def opened(browser, address):
    page = browser.new_page(viewport={"width": 1100, "height": 500})
    page.goto(address)
    return page


def marks(page):
    """The mark that can be seen on each section, by study."""
    return page.evaluate("""Object.fromEntries([...document.querySelectorAll("section")].map((section) => {
        const mark = section.querySelector(".watch-mark span");
        return [section.id.replace("study-", ""), mark?.checkVisibility() ? mark.textContent : ""];
    }))""")


def expect_marks(page, **expected):
    for study, mark in expected.items():
        expect(page.locator(f"#study-{study} .watch-mark")).to_have_text(mark)
    expect(page.locator("section")).to_have_count(len(expected))


def first_paint(browser, address):
    """The marks and the banner of a new tab in which no script runs."""
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(address)
        return marks(page), page.locator("#watch").inner_text()


def jobs_in_progress(results):
    """Each running task has a folder of its own, with a name that is never used again."""
    return {path.name for path in results.glob(".dicesweep/tasks/staging-*/*")}


def test_the_page_follows_saves_and_mistakes_and_the_files_are_a_runs(browser, tmp_path):
    with watching(tmp_path, CONFIG) as watch:
        page = opened(browser, watch.address)
        expect(page.locator("main")).to_contain_text("A pool of d6s")
        assert "96.5%" in watch.until(r"(?s).*Up to date")[0]  # 1 - 9/256
        page.locator("summary").last.click()
        open_now = page.eval_on_selector_all("details", "all => all.map(one => one.open)")
        page.evaluate("scrollTo(0, 400)")
        place = page.locator("#study-pool").bounding_box()["y"]

        (new := tmp_path / "config" / "new").write_text(CONFIG.replace("1..8", "1..7"))
        new.replace(watch.config)  # as an editor that saves by renaming
        expect(page.locator("main")).to_contain_text("93.8%")  # 1 - 8/128
        expect(page.locator("main")).not_to_contain_text("96.5%")
        expect(page.locator("#watch-top")).to_contain_text("A pool of d6s: removed 3 cells (pool size 8, target 4;")
        page.wait_for_load_state()
        assert page.locator("#study-pool").bounding_box()["y"] == pytest.approx(place, abs=1)
        assert page.eval_on_selector_all("details", "all => all.map(one => one.open)") == open_now

        watch.config.write_text(CONFIG.replace("measure", "<b>measure</b>"))
        mistake = "config/config.yaml:10: study 'pool': unknown study key '<b>measure</b>'"
        expect(page.locator("#watch")).to_contain_text(mistake)
        expect(page.locator("main")).to_contain_text("93.8%")
        expect_marks(page, pool=MISTAKE)
        expect(page.locator("#watch-top")).not_to_contain_text("removed")  # it is not what this save did
        watch.until(mistake)

        watch.config.write_text(CONFIG.replace("count(hand >= target)", "d100000 * d100000"))
        expect(page.locator("#watch")).to_contain_text("config/config.yaml:11: study 'pool': in the cell")
        expect_marks(page, pool=OLD)

        watch.config.write_text(CONFIG + ONE_DIE)
        expect(page.locator("main")).to_contain_text("One die")
        expect(page.locator("#watch")).to_be_hidden()
        expect_marks(page, pool="", one="")
        watch.until("Up to date", times=3)
        assert "Nothing to be done" in snakemake(tmp_path)
    expect(page.locator("#watch")).to_contain_text("has stopped")
    assert watch.process.returncode == 0
    with chdir(tmp_path):
        run_in_process(Path("config/config.yaml"), tmp_path / "clean")
    assert snapshot(tmp_path / "results", private=True) == snapshot(tmp_path / "clean", private=True)


def test_old_numbers_are_marked_through_long_work_mistakes_and_restarts(browser, tmp_path):
    results, finite = tmp_path / "results", ENDLESS.replace("1e10", "100")
    with chdir(tmp_path):
        run_in_process(write_config(tmp_path, CONFIG + ONE_DIE + finite), "results")
    with watching(tmp_path, CONFIG + ONE_DIE + ENDLESS) as watch:
        at_once, _ = first_paint(browser, watch.address)
        assert "ut of date" in at_once["endless"]
        page = opened(browser, watch.address)
        expect(page.locator("#watch")).to_contain_text(re.compile(r"no new results for “Endless”.*Working", re.DOTALL))
        expect_marks(page, pool="", one="", endless=OLD)
        assert first_paint(browser, watch.address)[0] == {"pool": "", "one": "", "endless": OLD}
        expect(page.locator("#study-endless .files")).to_be_hidden()
        assert page.request.get(f"{watch.address}tables/endless/summary.csv").status == 409
        slow_job = wait_until(lambda: jobs_in_progress(results))

        # A mistake, a study that fails and a quick edit all leave the slow job alone.
        watch.config.write_text(CONFIG + ONE_DIE.replace("13", "") + ENDLESS)
        expect_marks(page, pool=MISTAKE, one=MISTAKE, endless=MISTAKE)
        watch.config.write_text(CONFIG + ONE_DIE.replace("d20", "d100000 * d100000") + ENDLESS)
        expect(page.locator("#watch")).to_contain_text("too large")
        expect_marks(page, pool="", one=OLD, endless=OLD)
        another = "  new: {model: single_roll, trials: 1e10, split_by: [], measure: {x: 2d6 * (3/2)}}\n"
        watch.config.write_text(CONFIG + ONE_DIE.replace("13", "17") + ENDLESS + another)
        expect(page.locator("#study-one")).to_contain_text("15.0%")
        expect(page.locator("#study-one")).not_to_contain_text("35.0%")
        expect_marks(page, pool="", one="", endless=OLD, new="No results yet.")
        expect(page.locator("#study-pool .picture svg").first).to_be_visible()
        expect(page.locator("#watch-top .warning")).to_contain_text("study 'new': 2d6 * (3/2) rounds")
        watch.until("15.0%")
        assert slow_job <= jobs_in_progress(results)
    expect(page.locator("#watch")).to_contain_text(re.compile("has stopped.*Not up to date", re.DOTALL))
    expect(page.locator("#watch")).not_to_contain_text("Working")
    expect_marks(page, pool=UNSURE, one=UNSURE, endless=OLD, new="No results yet.")

    with watching(tmp_path, f"{CONFIG}  typo: [") as again:
        assert again.address == watch.address
        again.until("Not up to date")
        at_once, banner = first_paint(browser, again.address)
        assert at_once == dict.fromkeys(["pool", "one", "endless"], MISTAKE)
        assert banner.startswith("Not up to date.")
        expect_marks(page, pool=MISTAKE, one=MISTAKE, endless=MISTAKE)  # it has rejoined
        expect(page.locator("#watch-stopped")).to_be_hidden()
        page.set_viewport_size({"width": 375, "height": 600})
        page.evaluate("scrollTo(0, 1e6)")
        footer, below = page.locator("footer").bounding_box(), page.locator("#watch").bounding_box()
        assert 0 < footer["y"] + footer["height"] <= below["y"]
        page.emulate_media(color_scheme="dark")
        expect(page.locator("#watch")).to_have_css("background-color", "rgb(61, 28, 26)")
        again.config.write_text(CONFIG)
        expect_marks(page, pool="")


def test_the_page_is_its_own_configs_whatever_happens_to_the_folder(browser, tmp_path):
    results, table = tmp_path / "results", "tables/pool/summary.csv"
    with watching(tmp_path, CONFIG) as watch, browser.new_context() as window:
        watch.until("Up to date")
        tabs = [window.new_page() for _ in range(7)]  # one more than a browser has connections for
        for page in tabs:
            page.goto(watch.address)
        expect(page.locator("#watch-top")).to_have_text("This page follows config/config.yaml.")
        for other in tabs[:-1]:
            other.close()

        (other := tmp_path / "other.yaml").write_text(CONFIG.replace(">= 2", ">= 3"))
        run_in_process(other, results)
        expect(page.locator("#watch-top")).to_contain_text("Another run has replaced the files in results")
        page.reload()
        expect(page.locator("main")).to_contain_text("96.5%")
        assert page.request.get(watch.address + table).status == 409

        shutil.rmtree(results)
        page.reload()
        expect(page.locator("main")).to_contain_text("96.5%")
        watch.until("Up to date", times=2)
        expect(page.locator("#watch-top")).not_to_contain_text("Another run")
        assert page.request.get(watch.address + table).body() == (results / table).read_bytes()

        page.locator("#summary-pool th").last.click()
        column = page.locator("th[aria-sort]").inner_text()
        watch.config.write_text(CONFIG.replace("grid:", "grid:\n      need: [1, 2]").replace(">= 2", ">= need"))
        expect(page.locator("#summary-pool")).to_contain_text("48 rows")
        expect(page.locator("th[aria-sort]")).to_have_text(column)


@pytest.mark.parametrize("receipts", [True, False])
def test_a_report_of_the_first_release_is_found_past_a_typo_and_marked(browser, tmp_path, receipts):
    with zipfile.ZipFile(ROOT / "tests/released/results.zip") as archive:
        archive.extractall(tmp_path / "old")
    (report,) = (tmp_path / "old").rglob("report.html")
    if not receipts:
        shutil.rmtree(report.parent / ".dicesweep")
    board = Board(first_status(write_config(tmp_path, f"studies: [\noutput: {report.parent}  # kept\n")))
    elsewhere = first_status(
        write_config(tmp_path, "output: other"), set_as_overrides([f"output={report.parent}", "x=1"])
    )
    assert elsewhere.report.html == board.status.report.html != ShownReport().html
    with serving(board) as address:
        at_once, _ = first_paint(browser, address)
    assert len(at_once) == 9
    assert set(at_once.values()) == {UNSURE}


def test_a_quick_study_passes_a_long_job_and_only_a_change_to_that_cancels_it(tmp_path):
    def planned(studies):
        return Plan(load_config(write_config(tmp_path, f"output: {tmp_path / 'results'}\nstudies:\n{studies}")))

    slow = planned(ENDLESS + ENDLESS.replace("endless", "waiting"))
    folder = slow.folder
    with closing(Workers(2)) as workers, claimed(folder), closing(Schedule(folder, workers)) as schedule:
        schedule.follow(slow)
        schedule.advance()
        long_job = wait_until(lambda: jobs_in_progress(folder.root))
        schedule.follow(planned(ENDLESS + ENDLESS.replace("endless", "waiting") + ONE_DIE))
        wait_until(lambda: "aggregate/one" in [task.key for task in schedule.advance()])
        assert jobs_in_progress(folder.root) == long_job  # the spare took no long job
        schedule.follow(quick := planned(ONE_DIE))
        while schedule.is_active:
            schedule.advance()
    assert due(Plan(quick.config)) == []


def test_a_save_in_two_writes_shows_no_mistake_and_loses_no_study(tmp_path):
    with watching(tmp_path, CONFIG + ONE_DIE) as watch:
        watch.until("Up to date")
        table = tmp_path / "results/tables/one/summary.parquet"
        written = table.stat().st_mtime_ns
        for saves, cut in enumerate([0, 20, len(CONFIG)], 2):
            text = (CONFIG + ONE_DIE).replace(">= 2", f">= {saves + 1}")
            with watch.config.open("w") as file:
                file.write(text[:cut])
                file.flush()
                time.sleep(0.1)
                file.write(text[cut:])
            watch.until("Up to date", times=saves)
        assert "Not up to date" not in watch.said()
        assert table.stat().st_mtime_ns == written


def test_the_top_of_the_page_says_what_each_save_broke_mended_and_moved(tmp_path):
    game = "studies:\n  a: {model: single_roll, title: <b>, measure: {hit: d20 > %d}, expect: {fair: hit >= 45%%}}\n"

    def top():
        with urlopen(f"{watch.address}status") as response:
            return " ".join(json.load(response)["notices"]["watch-top"].split())

    with watching(tmp_path, f"{game % 10}{ONE_DIE}") as watch:
        watch.until("Up to date")
        assert "last change" not in top()
        saves = [
            (12, "", "&lt;b&gt;: “Fair” broke.", "hit: 50.0% → 40.0%"),
            (12, "# A comment changes nothing\n", "“Fair” broke.", "hit: 50.0% → 40.0%"),
            (11, "", "“Fair” is mended.", "hit: 40.0% → 45.0%"),
        ]
        for count, (target, comment, *said) in enumerate(saves, 2):
            watch.config.write_text(f"{game % target}{ONE_DIE}{comment}")
            watch.until("Up to date", times=count)
            assert all(text in top() for text in [*said, "Nothing moved in one."]), top()


def test_a_spreadsheet_is_watched_while_missing_wrong_and_right(browser, tmp_path):
    config = "model: single_roll\ngrid:\n  foe: Bob's foes.csv  # or foes.csv\nmeasure: {hit: d20 > foe.armour}"
    with watching(tmp_path, config) as watch:
        watch.until("Bob's foes.csv")
        sheet = tmp_path / "config" / "Bob's foes.csv"
        sheet.write_text("name,armour\norc,13\n")
        watch.until("35.0%")
        sheet.write_text("name,armour\norc,lots\n")
        watch.until("Not up to date", times=2)
        sheet.write_text("name,armour\norc,17\n")
        watch.until("15.0%")

        sheet.write_text("name,armour\norc,17\nrat,\n")
        expect(opened(browser, watch.address).locator("section .warning")).to_contain_text("empty")
        watch.until("warning: .*empty")
        assert re.search("Warning:.*\n.*empty", (tmp_path / "results/report.html").read_text(encoding="utf-8"))


def test_it_starts_from_a_mistake_and_waits_for_another_run(tmp_path):
    with watching(tmp_path, "studies: [") as watch:
        watch.until("config/config.yaml:1: ")
        with claimed(Folder(tmp_path / "results")):
            watch.config.write_text(CONFIG)
            watch.until("another run")
        watch.until("Up to date")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_it_opens_a_browser_and_leaves_no_process_behind(tmp_path, monkeypatch, stop):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    with watching(tmp_path, f"studies:\n{ENDLESS}", "config/config.yaml") as watch:
        watch.until(f"opened {watch.address}")
        wait_until(lambda: is_working(tmp_path / "results"))
        started = psutil.Process(watch.process.pid).children(recursive=True)
        os.kill(watch.process.pid, stop)
        watch.process.wait(30)
        wait_until(lambda: not any(map(is_alive, started)), seconds=20)


def test_there_must_be_a_config_to_watch(tmp_path):
    assert "dicesweep init" in forked("dicesweep", ["watch"], tmp_path, ok=False)
    assert "nope.yaml is not a file" in forked("dicesweep", ["watch", "nope.yaml"], tmp_path, ok=False)


def test_it_serves_only_the_results_on_loopback_under_its_own_name(tmp_path):
    with watching(tmp_path, f"output: .\n{CONFIG}") as watch:
        (tmp_path / "private.txt").write_text("the user's own")
        watch.until("Up to date")
        sockets = psutil.Process(watch.process.pid).net_connections()
        ((host, port),) = [socket.laddr for socket in sockets if socket.status == psutil.CONN_LISTEN]
        assert host == "127.0.0.1"

        def get(path, name=f"localhost:{port}"):
            with closing(http.client.HTTPConnection(host, port, timeout=30)) as connection:
                connection.request("GET", path, headers={"Host": name})
                response = connection.getresponse()
                return response.read() if response.status == 200 else response.status

        assert get("/tables/pool/summary.csv") == (tmp_path / "tables/pool/summary.csv").read_bytes()
        assert [get(path, f"other.invalid:{port}") for path in ("/", "/status")] == [403, 403]
        others = ["/config/config.yaml", "/tables/../private.txt", "/tables/", "/.dicesweep/finished"]
        assert [get(path) for path in others] == [404] * len(others)


FORM = """<!doctype html><head></head><body><div style="height: {height}px"></div>
<section id="s" style="height: 3000px">
<input id="text"><input id="box" type="checkbox" checked><select id="pick"><option>a<option>b</select>
<div style="height: 50px; overflow: auto"><p style="height: 500px"></div>
<table><th onclick="this.ariaSort = this.ariaSort == 'ascending' ? 'descending' : 'ascending'">column</table>
<p id="heard">{height}</section>
<script>addEventListener("change", (event) => heard.append(" " + event.target.id))</script></body>"""


def test_any_pages_filters_order_and_place_are_kept(browser, tmp_path):
    board = Board(Status(tmp_path / "my.yaml", ShownReport(FORM.format(height=1000))))
    with serving(board) as address:
        page = opened(browser, address + "#heard")
        page.fill("#text", "orc")
        page.uncheck("#box")
        page.select_option("#pick", "b")
        page.locator("th").click(click_count=2)
        page.evaluate("s.querySelector('div').scrollTop = 70; scrollTo(0, s.offsetTop + 20)")
        board.post(report=ShownReport(FORM.format(height=1500)))
        expect(page.locator("#heard")).to_have_text("1500 text box pick")
        assert page.evaluate("[text.value, box.checked, pick.value]") == ["orc", False, "b"]
        assert page.locator("th").get_attribute("aria-sort") == "descending"
        assert page.evaluate("[s.querySelector('div').scrollTop, scrollY - s.offsetTop]") == [70, 20]


def test_what_snakemake_would_make_again_for_its_age_is_due(tmp_path):
    config = write_config(tmp_path, f"output: {tmp_path / 'results'}\n{CONFIG}")
    run_in_process(config, tmp_path / "results")
    assert due(Plan(load_config(config))) == []
    time.sleep(0.02)
    (tmp_path / "results/tables/pool/summary.parquet").touch()
    assert {task.rule for task in due(Plan(load_config(config)))} == {"plot", "report", "finish"}
