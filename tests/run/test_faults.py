"""The real workflow after crashes, damage and bad input."""

import os
import random
import resource
import signal
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from forked import Forked
from support import (
    SNAKEFILE,
    forked,
    is_alive,
    is_working,
    jobs_run,
    run_in_process,
    snakemake,
    snapshot,
    wait_until,
    write_config,
)

CONFIG = """\
trials: 1e6
studies:
  s:
    model: death_saves
    grid: {saves: 2..5}
    split_by: [saves]
    plots: {p: {kind: line, x: saves, y: dead}}
"""
SMALL = "{trials: 0, studies: {s: {model: opposed, grid: {tokens: 1..300}, plots: {}}}}"


@contextmanager
def running(program, words, folder, until, workers=True):
    """A run in a process group of its own, from the moment that it prints `until`."""
    with Forked(program, words, folder, workers=workers) as run:
        wait_until(lambda: until in run.output or run.returncode is not None)
        assert until in run.output
        yield run


def test_the_plain_command_finishes_after_kills_and_ctrl_c(tmp_path):
    run_in_process(write_config(tmp_path, CONFIG), tmp_path / "clean")
    clean, chance, words = snapshot(tmp_path / "clean"), random.Random(1), [*SNAKEFILE, "--cores", "2"]
    for moment, stop in [
        ("rule compute", signal.SIGINT),
        *((f"rule {rule}", signal.SIGKILL) for rule in ("compute", "aggregate", "plot")),
    ]:
        with running("snakemake", words, tmp_path, moment, workers=stop == signal.SIGINT) as run:
            time.sleep(chance.uniform(0, 0.25))
            os.killpg(run.pid, stop)
            run.wait()
        assert snapshot(tmp_path / "results").items() <= clean.items()  # nothing half-written
        for table in (tmp_path / "results").glob("tables/s/*.csv"):
            table.unlink()  # so that every stage has still to run
    with running("snakemake", words, tmp_path, "rule plot") as run:
        os.kill(run.pid, signal.SIGKILL)  # the parent alone: the next run must not wait for its job
        snakemake(tmp_path)
    assert snapshot(tmp_path / "results") == clean


def test_a_second_run_is_refused_in_one_line(tmp_path):
    write_config(tmp_path, CONFIG.replace("1e6", "1e10"))
    with running("snakemake", [*SNAKEFILE, "--cores", "1"], tmp_path, "this may take about") as first:
        assert (
            snakemake(tmp_path, ok=False).splitlines()[-1]
            == f"dicesweep: another run (process {first.pid}) is already writing to results. Wait for it, or stop it."
        )
        assert "results/report.html" in snakemake(tmp_path, "--summary")
        assert "digraph" in snakemake(tmp_path, "--dag")
        assert len(forked("dicesweep", ["run"], tmp_path, ok=False).strip().splitlines()) == 1


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_stopping_the_command_alone_stops_all_that_it_started(tmp_path, stop):
    write_config(tmp_path, CONFIG.replace("1e6", "1e10"))
    with running("dicesweep", ["run", "--cores", "1"], tmp_path, "this may take about") as run:
        started = processes_at_work(run, tmp_path)
        os.kill(run.pid, stop)
        wait_until(lambda: not any(map(is_alive, started)), seconds=20)
        run.wait()
        output = run.output
    assert ("Stopped. The same command carries on" in output) == (stop != signal.SIGKILL)
    run_in_process(write_config(tmp_path, SMALL), tmp_path / "results")


@pytest.mark.parametrize(
    ("send", "stop"),
    [(os.kill, signal.SIGKILL), (os.kill, signal.SIGINT), (os.killpg, signal.SIGINT)],
    ids=["kill -9", "kill -INT", "Ctrl-C"],
)
def test_stopping_snakemake_stops_its_jobs_and_starts_no_others(tmp_path, send, stop):
    write_config(tmp_path, CONFIG.replace("1e6", "1e10"))
    with running("snakemake", [*SNAKEFILE, "--cores", "8"], tmp_path, "rule compute") as run:
        assert set(processes_at_work(run, tmp_path)) <= set(in_group(run.pid))
        send(run.pid, stop)
        run.wait(30)
        wait_until(lambda: not any(map(is_alive, in_group(run.pid))), seconds=20)
        output = run.output
    assert "Traceback" not in output
    assert "this job was killed" not in output


def test_a_job_that_the_system_kills_is_explained(tmp_path):
    write_config(tmp_path, CONFIG.replace("1e6", "1e10"))
    with running("snakemake", [*SNAKEFILE, "--cores", "1"], tmp_path, "rule compute") as run:
        for worker in processes_at_work(run, tmp_path):
            worker.kill()
        run.wait(30)
        output = run.output
    assert run.returncode == 1
    assert "config/config.yaml:3: study 's': this job was killed, as happens when memory runs out" in output
    assert "Traceback" not in output


def in_group(group):
    found = []
    for process in psutil.process_iter():
        with suppress(OSError):
            found += [process] if os.getpgid(process.pid) == group else []
    return found


def processes_at_work(run, folder):
    wait_until(lambda: is_working(folder / "results"))
    return psutil.Process(run.pid).children(recursive=True)


def test_damaged_files_are_made_again(tmp_path):
    write_config(tmp_path, SMALL)
    snakemake(tmp_path)
    whole = snapshot(tmp_path / "results", private=True)
    for path in [next((tmp_path / "results/.dicesweep/shards").rglob("*.parquet")), tmp_path / "results/report.html"]:
        path.write_bytes(path.read_bytes()[:200])
    (tmp_path / "results/.dicesweep/receipts/aggregate/s.json").write_text("{")
    assert jobs_run(snakemake(tmp_path), "compute") == 1
    assert snapshot(tmp_path / "results", private=True) == whole


def test_running_out_of_room_leaves_no_half_written_table(tmp_path):
    write_config(tmp_path, SMALL)
    output = snakemake(tmp_path, ok=False, limits={resource.RLIMIT_FSIZE: 300_000})
    assert "dicesweep: cannot write results/tables/s/" in output
    assert snapshot(tmp_path / "results") == {}
    snakemake(tmp_path)
    assert (tmp_path / "results/tables/s/distribution.csv").stat().st_size > 300_000


def test_an_unwritable_output_is_explained(tmp_path):
    write_config(tmp_path, SMALL)
    (tmp_path / "results").write_text("a file of the user's")
    assert "dicesweep: cannot write to results" in snakemake(tmp_path, ok=False)
    assert (tmp_path / "results").read_text() == "a file of the user's"


def test_bad_input_is_explained_and_leaves_earlier_results_alone(tmp_path):
    config = "studies:\n  s:\n    model: single_roll\n    plots: {}\n    measure:\n      x: d6\n"
    write_config(tmp_path, config)
    snakemake(tmp_path)
    before = snapshot(tmp_path / "results")
    write_config(tmp_path, config.replace("measure", "mesure"))
    assert "config/config.yaml:5: study 's': unknown study key 'mesure'. Did you mean 'measure'?" in snakemake(
        tmp_path, ok=False
    )
    write_config(tmp_path, config.replace("d6", "d100000 * d100000"))
    for output in (snakemake(tmp_path, ok=False), forked("dicesweep", ["run"], tmp_path, status=1)):
        assert output.count("config/config.yaml:6: study 's': too large to solve") == 1
        assert "report.html is still that of an earlier run" in output
    assert snapshot(tmp_path / "results") == before


def study(text):
    return f"studies: {{s: {{{text}}}}}"


LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
PAST_A_LIMIT = {
    "10 MB": lambda: "#" * 10_000_001,
    "1,000,000 values": lambda: LAUGHS,
    "50 levels": lambda: "studies: " + "[" * 100_000 + "]" * 100_000,
    "limit of 1,000.": lambda: "studies:\n" + "".join(f"  s{n}: {{model: swap}}\n" for n in range(1001)),
    "this axis has 1,000,000,000 values": lambda: study("model: opposed, grid: {tokens: 1..1e9}"),
    "100,000,000 a study": lambda: study("model: single_roll, grid: {a: 1..1e7, b: 1..1e7, c: 1..1e7, dice: d6}"),
    "10,000 jobs": lambda: study("model: opposed, grid: {tokens: 1..1e6}, split_by: tokens"),
    "100,000,000,000": lambda: study("model: swap, trials: 2e11"),
    "10,000 characters": lambda: study(f"model: single_roll, grid: {{dice: {'d6+' * 4000}1}}"),
    "100 levels": lambda: study(f"model: single_roll, grid: {{dice: {'-' * 5000}d6}}"),
    "100,000 dice": lambda: study("model: single_roll, grid: {dice: (d6 * 100000)d6}"),
    "1,000,000 sides": lambda: study("model: single_roll, grid: {dice: d1000000000}"),
    "limit of 10.": lambda: study("model: ten_thousand, grid: {dice_in_hand: 11}"),
}
TOO_LARGE = {
    "10,000,000 values or joint outcomes": "model: single_roll, grid: {dice: 100000d1000000}",
    "a minute of work": "model: single_roll, grid: {dice: 500d2000kh60}",
    "keeps growing": "model: chain, start: {a: 0, b: 0}, step: {a: a + d20, b: b + d20}, until: {done: a < 0}",
}


CAPS = {resource.RLIMIT_DATA: 2 * 2**30, resource.RLIMIT_CPU: 60}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_each_limit_is_refused_before_any_job_under_a_cap_on_memory_and_time(tmp_path, limit):
    write_config(tmp_path, PAST_A_LIMIT[limit]())
    assert limit in forked("dicesweep", ["check"], tmp_path, status=1, limits=CAPS)


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_each_limit_of_the_solver_is_refused_under_a_cap_on_memory_and_time(tmp_path, limit):
    write_config(tmp_path, study(TOO_LARGE[limit]))
    output = snakemake(tmp_path, ok=False, limits=CAPS)
    assert limit in output
    assert "solve: false" in output
