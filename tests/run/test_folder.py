"""The results folder loses nothing without a word, on any kind of disk."""

import errno
import fcntl
import json
import os
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

from dicesweep import ConfigError
from dicesweep.cli import app
from dicesweep.common import limits
from dicesweep.config.load import load_config
from dicesweep.run.failure import JobError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store import portable
from dicesweep.run.store.claim import claimed
from dicesweep.run.store.folder import Folder
from support import carry_out, run_in_process, snapshot

RESULTS = Path("results")
EVERY_FORMAT = "formats: [png, svg, pdf, xlsx]"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config(file="a.yaml", study="s", plot="p", top="", grid="{dc: [9, 10]}", more=""):
    plots = f"{{{plot}: {{kind: bar, x: dc, y: dead}}}}" if plot else "{}"
    text = f"trials: 0\n{top}\nstudies:\n  {study}: {{model: death_saves, grid: {grid}, plots: {plots}, {more}}}"
    Path(file).write_text(text)
    return Path(file)


def check(path, ok=True):
    result = CliRunner().invoke(app, ["check", str(path)], catch_exceptions=False)
    assert (result.exit_code == 0) == ok, result.output
    return result.output


def test_a_second_config_names_what_it_will_remove_or_replace():
    run_in_process(config(), RESULTS)
    assert "warning" not in check(shutil.copy("a.yaml", "same.yaml"))
    assert (
        "warning: results holds the results of a.yaml. A run of b.yaml removes the tables of 's'; the plots 'p'. "
        "To keep both, give each config its own `output`."
    ) in check(config("b.yaml", "t", "q"))
    assert "b.yaml removes the plots 'p', and replaces the tables of 's'." in check(
        config("b.yaml", plot="", grid="{dc: 5}")
    )
    assert "note: a run removes from results what the config no longer makes: the plots 'p'." in check(config(plot=""))


@pytest.mark.parametrize(
    "name", ["report.html", "plots/p.png", "plots/p.svg", "plots/p.pdf", "tables/s/summary.csv", "tables/s/s.xlsx"]
)
def test_a_file_that_we_never_wrote_is_not_replaced(name):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    if path.parent.name == "plots":
        Figure().savefig(path)
    elif path.suffix == ".xlsx":
        pd.DataFrame({"dicesweep": [1]}).to_excel(path)
    else:
        path.write_text("<!doctype html><title>My campaign</title>")
    assert f"{name} is in the way, and dicesweep did not write it" in check(
        config(top=f"output: .\n{EVERY_FORMAT}"), ok=False
    )


def test_a_file_of_the_users_is_safe_from_a_folder_that_has_receipts():
    run_in_process(config(plot=""), RESULTS)
    (RESULTS / "tables/t").mkdir()
    pd.DataFrame({"mine": [1]}).to_parquet(RESULTS / "tables/t/summary.parquet")
    assert "summary.parquet is in the way" in check(config(study="t", plot=""), ok=False)


def test_an_extract_beside_a_table_too_long_for_csv_stays(monkeypatch):
    monkeypatch.setattr(limits, "CSV_ROWS", 6)
    run_in_process(config(plot=""), RESULTS)
    (mine := RESULTS / "tables/s/summary.csv").write_text("an extract")
    run_in_process(config(plot="", grid="{dc: [9, 11]}"), RESULTS)
    with pytest.raises(JobError, match="summary.csv is in the way"):
        run_in_process(config(plot="", grid="{dc: 9}"), RESULTS)
    assert mine.read_text() == "an extract"


def test_our_own_files_are_known_without_their_receipts():
    run_in_process(config(top=EVERY_FORMAT), RESULTS)
    before = snapshot(RESULTS)
    shutil.rmtree(RESULTS / ".dicesweep")
    run_in_process(config(top=EVERY_FORMAT), RESULTS)
    assert snapshot(RESULTS) == before


def test_the_tables_of_a_policy_and_a_find_are_known_without_their_receipts():
    (path := Path("reroll.yaml")).write_text(
        "model: single_roll\ntrials: 0\nplots: {}\ngrid: {sides: [4, 6]}\n"
        "let: {roll: d(sides), again: 'choose(no, yes)'}\nmeasure: {kept: d(sides) if again else roll}\n"
        "maximise: kept\npolicy: true\nfind: {best_die: {vary: sides, highest: kept}}\n"
    )
    run_in_process(path, RESULTS)
    assert {"policy.csv", "found.csv"} <= {file.name for file in (RESULTS / "tables/reroll").iterdir()}
    before = snapshot(RESULTS)
    shutil.rmtree(RESULTS / ".dicesweep")
    run_in_process(path, RESULTS)
    assert snapshot(RESULTS) == before


class CaseBlind(type(Path())):
    """A path on a disk that keeps the case of names and ignores it, as those of macOS and Windows do."""

    def __fspath__(self):
        found = Path()
        for part in self.parts:
            present = [path.name for path in found.iterdir()] if found.is_dir() else []
            found /= next((name for name in present if name.lower() == part.lower()), part)
        return str(found)


def test_a_rename_in_case_alone_loses_nothing_on_a_disk_that_ignores_case():
    for study, plot in [("Saves", "Dead"), ("saves", "dead")]:
        path = config(study=study, plot=plot)
        for _ in range(2):
            plan = Plan(load_config(path))
            plan.folder = Folder(CaseBlind("results"))
            carry_out(plan)
            assert all((plan.folder.root / name).exists() for name in plan.files)
        assert plan.outdated == []


def test_a_rename_in_case_alone_leaves_nothing_behind_elsewhere():
    run_in_process(config(study="Saves", plot="Dead"), RESULTS)
    run_in_process(config(study="saves", plot="dead"), RESULTS)
    assert [name for name in snapshot(RESULTS, private=True) if name != name.lower()] == []


def test_shards_have_short_paths_that_differ_in_more_than_case():
    long = "a_very_long_label_for_a_value"
    grid = f"[{{label: X}}, {{label: x}}, {{label: {long}, bonus: {{{long}: 1}}, dc: {{{long}: 9}}}}]"
    plan = run_in_process(config(plot="", grid=grid, more="split_by: [label, bonus, dc]"), RESULTS)
    assert len({name.lower() for name in plan.files}) == len(plan.files)
    assert max(map(len, plan.files)) <= 106
    assert list(pd.read_parquet(RESULTS / "tables/s/summary.parquet")["label"].unique()) == ["X", "x", long]


def test_plots_may_be_on_another_disk(monkeypatch):
    rename = os.replace

    def within_one_disk(source, target):
        if ("plots" in Path(source).parts) != ("plots" in Path(target).parts):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    run_in_process(config(), Path("clean"))
    monkeypatch.setattr(os, "replace", within_one_disk)
    run_in_process(config(), RESULTS)
    assert snapshot(RESULTS) == snapshot(Path("clean"))


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP], ids=errno.errorcode.get)
def test_a_disk_with_no_locks_takes_one_run_at_a_time(monkeypatch, code):
    def no_locks(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", no_locks)
    path, note = config(plot=""), RESULTS / ".dicesweep/writer"
    with claimed(Folder(RESULTS)), pytest.raises(ConfigError, match=rf"another run \(process {os.getpid()}\)"):
        run_in_process(path, RESULTS)
    note.write_text(json.dumps([1, 0, "another machine"]))
    with pytest.raises(ConfigError, match="on another machine.* If it has ended, delete"):
        run_in_process(path, RESULTS)
    dead_run_with_our_id = [os.getpid(), psutil.Process().create_time() - 60, socket.gethostname()]
    note.write_text(json.dumps(dead_run_with_our_id))
    run_in_process(path, RESULTS)
    assert (RESULTS / "report.html").exists()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("x" * 300, "at most 255 characters"),
        ("new/" + "é" * 200, "at most 255 characters"),
        ("abcdefghi/" * 500, "characters too long"),
        ("a.yaml/results", "a.yaml is not a folder"),
        ("nowhere", "nowhere is not a folder"),
    ],
    ids=lambda text: text[:12],
)
def test_check_explains_an_unusable_output(output, cause):
    Path("nowhere").symlink_to("an unplugged disk")
    assert cause in check(config(top=f"output: {output}"), ok=False)


@contextmanager
def not_as_root():
    if os.getuid():
        yield
        return
    os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def test_an_output_under_a_closed_folder_is_explained():
    plan = Plan(load_config(config(top="output: closed/inner/results")))
    Path().chmod(0o777)
    Path("closed").mkdir(mode=0)
    with not_as_root(), pytest.raises(ConfigError, match="closed is not writable"):
        plan.check()


def test_names_of_devices_are_refused_on_windows_and_warned_of_elsewhere(monkeypatch):
    output = check(config(study="con", plot="Aux"))
    assert "warning: a.yaml:4: study 'con': Windows allows no file named 'con'. Rename the study" in output
    assert "Windows allows no file named 'Aux'. Rename the plot, as in Aux_1." in output
    monkeypatch.setattr(portable, "ON_WINDOWS", True)
    assert "Windows allows no file named 'con'" in check(config(study="con"), ok=False)
    assert "Windows allows no folder named 'nul.txt'" in check(config(top="output: nul.txt/a"), ok=False)
    assert "take the % in its name" in check(config(top="output: a%OS%"), ok=False)
    assert "Windows" not in check(config(study="con_1", plot="conan"))
