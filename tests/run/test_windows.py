"""Windows' own Python and wheels, under Wine, give Linux's tables. Opt in with `make test-windows`."""

import os
import shutil
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pandas as pd
import psutil
import pytest

from support import ROOT, call, is_working, run_in_process, snapshot, wait_until, write_config

pytestmark = pytest.mark.windows
HOME = Path(os.environ.get("DICESWEEP_WINDOWS", ROOT / ".venv" / "windows"))  # what windows_setup.sh made
WINE = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
    "WINEPATH": f"Z:{HOME}/python/Library/bin".replace("/", "\\"),
    "PYTHONPATH": "",
    "PYTHONDONTWRITEBYTECODE": "",
}
PYTHON = ["wine", str(HOME / "python" / "python.exe")]
SMALL = "studies: {Saves: {model: death_saves, grid: {dc: [9, 10]}, plots: {Dead: {kind: bar, x: dc, y: dead}}}}"


@pytest.fixture(scope="module", autouse=True)
def installed():
    """From a wheel, as a user has it."""
    packages = HOME / "python" / "Lib" / "site-packages"
    call([sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--upgrade", "-t", packages, ROOT], ROOT)
    yield
    subprocess.run(["wineserver", "--kill"], env=os.environ | WINE, check=False)


def dicesweep(folder, *words, **options):
    # Under Wine, Python starts only if all three of its streams are pipes.
    return call([*PYTHON, "-m", "dicesweep", *words], folder, env=WINE, input="", errors="replace", **options)


def assert_tables_equal_linuxs(config, results, tmp_path):
    linux = run_in_process(config, tmp_path / "linux").folder.root
    assert snapshot(results).keys() == snapshot(linux).keys()
    for table in linux.glob("tables/*/*.parquet"):
        found = pd.read_parquet(results / table.relative_to(linux))
        pd.testing.assert_frame_equal(found, pd.read_parquet(table), rtol=1e-12, atol=1e-15)


def test_init_check_and_run(tmp_path):
    assert "'s game\", and dicesweep run" in dicesweep(tmp_path, "init", "Zoë's game")
    folder = tmp_path / "Zoë's game"
    assert "The config is valid: 3 studies" in dicesweep(folder, "check")
    assert "Done." in dicesweep(folder, "run")
    assert_tables_equal_linuxs(folder / "config" / "config.yaml", folder / "results", tmp_path)
    assert max(len(str(path.relative_to(folder))) for path in folder.rglob("*")) < 110
    assert "Everything is up to date." in dicesweep(folder, "run")


def test_every_model_gives_linuxs_tables(tmp_path):
    config = shutil.copy(ROOT / "tests" / "released" / "config.yaml", tmp_path)
    shutil.unpack_archive(ROOT / "tests" / "released" / "results.zip", tmp_path)
    dicesweep(tmp_path, "run", "config.yaml")
    assert_tables_equal_linuxs(Path(config), tmp_path / "results", tmp_path)


def test_watch_follows_a_save(tmp_path):
    config = write_config(tmp_path, "model: single_roll\nmeasure: {hit: d20 > 13}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [*PYTHON, "-m", "dicesweep", "watch", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | WINE, encoding="cp1252", **pipes) as watch:
        try:
            assert "35.0%" in "".join(takewhile(lambda line: "p to date" not in line, watch.stdout))
            config.write_text(config.read_text().replace("13", "17"))
            assert "15.0%" in "".join(takewhile(lambda line: "p to date" not in line, watch.stdout))
        finally:
            watch.send_signal(signal.SIGINT)
        assert "Traceback" not in watch.communicate(timeout=60)[0]
    wait_until(lambda: not jobs_in(tmp_path), seconds=30)


def test_odds(tmp_path):
    assert "2d6: mean 7.00" in dicesweep(tmp_path, "odds", "2d6")
    assert "75.0%" in dicesweep(tmp_path, "odds", "2d20kh1 + 5 ≥ 16")


def test_the_output_stays_text_and_a_rename_in_case_loses_nothing(tmp_path):
    output = "R&D^2!"
    for text in (SMALL, SMALL.lower()):
        config = write_config(tmp_path, f"output: {output}\n{text}")
        dicesweep(tmp_path, "run")
    assert (tmp_path / output / "plots" / "dead.png").exists()
    assert_tables_equal_linuxs(config, tmp_path / output, tmp_path)


def test_what_windows_cannot_do_is_refused_plainly(tmp_path):
    write_config(tmp_path, SMALL.replace("Saves", "con"))
    assert "Windows allows no file named 'con'" in dicesweep(tmp_path, "check", ok=False)
    write_config(tmp_path, f"output: {'x' * 200}\n{SMALL}")
    assert "characters too long for this system" in dicesweep(tmp_path, "check", ok=False)


def test_a_workbook_that_is_open_is_named_before_any_job_starts(tmp_path):
    text = "formats: xlsx\nstudies: {s: {model: swap, plots: {}}}"
    run_in_process(write_config(tmp_path, text), tmp_path / "results")
    write_config(tmp_path, f"seed: 2\n{text}")
    as_excel_does = """import _winapi, subprocess, sys
_winapi.CreateFile("results/tables/s/s.xlsx", _winapi.GENERIC_READ, 1, 0, _winapi.OPEN_EXISTING, 0, 0)
sys.exit(subprocess.call([sys.executable, "-m", "dicesweep", "run"]))"""
    output = call([*PYTHON, "-c", as_excel_does], tmp_path, ok=False, env=WINE, input="", errors="replace")
    assert "s.xlsx is open in another program, or read-only. Close it, and run again." in output


def jobs_in(folder):
    processes = psutil.process_iter(["cmdline", "cwd"])
    here = [process for process in processes if process.info["cwd"] == str(folder)]
    return [process for process in here if "run.workers.child" in " ".join(process.info["cmdline"] or ())]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "End task"])
def test_a_run_can_be_stopped_and_the_next_one_finishes(tmp_path, stop):
    write_config(tmp_path, f"trials: 1e10\n{SMALL}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [*PYTHON, "-m", "dicesweep", "run"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | WINE, encoding="utf-8", **pipes) as run:
        try:
            wait_until(lambda: is_working(tmp_path / "results") and jobs_in(tmp_path))
        finally:
            run.send_signal(stop)  # Wine turns SIGINT into Windows' Ctrl-C event
        wait_until(lambda: not jobs_in(tmp_path), seconds=30)
        output = run.communicate(timeout=60)[0]
    assert "Traceback" not in output
    assert ("Stopped. The same command carries on" in output) == (stop == signal.SIGINT)
    write_config(tmp_path, SMALL.replace("{Dead: {kind: bar, x: dc, y: dead}}", "{}"))
    assert "Done." in dicesweep(tmp_path, "run")
