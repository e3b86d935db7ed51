"""Workers: they are reused, and their deaths are explained and survived."""

import shlex
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from dicesweep.config.load import load_config
from dicesweep.run.failure import JobError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store.claim import claimed
from dicesweep.run.workers.parent import StoppedError, Workers
from support import is_working, run_in_process, snapshot, wait_until, workers_of, write_config

CONFIG = """
studies:
  quick: {model: death_saves, grid: {dc: [9, 10]}, plots: {p: {kind: bar, x: dc, y: dead}}}
  other: {model: swap, title: Épée 日本, outputs: gain}
"""
ENDLESS = "  endless: {model: death_saves, trials: 1e10, split_by: [], plots: {}}\n"


def planned(tmp_path, text):
    return Plan(load_config(write_config(tmp_path, text), [f"output={tmp_path / 'results'}"]))


def test_one_process_does_every_task_and_gives_the_same_bytes(tmp_path):
    plan = planned(tmp_path, CONFIG)
    with closing(Workers(2)) as workers, claimed(plan.folder):
        seen = set()
        for task in plan.tasks:
            workers.execute(task, plan.folder)
            seen.update(workers_of(psutil.Process()))
    assert len(seen) == 1
    assert not seen.pop().is_running()
    run_in_process(tmp_path / "config/config.yaml", tmp_path / "clean")
    assert snapshot(tmp_path / "results") == snapshot(tmp_path / "clean")


def test_with_little_to_do_a_second_worker_starts_only_for_a_long_wait(tmp_path, monkeypatch):
    plan = planned(tmp_path, CONFIG + ENDLESS)
    *quick, endless = plan.computes.values()
    with ThreadPoolExecutor() as threads, closing(Workers(2)) as workers, claimed(plan.folder):
        workers.has_little_to_do = True
        monkeypatch.setattr("dicesweep.run.workers.parent.LOADING_SECONDS", 60)
        list(threads.map(workers.execute, quick, [plan.folder] * 2))
        assert len(workers_of(psutil.Process())) == 1
        monkeypatch.setattr("dicesweep.run.workers.parent.LOADING_SECONDS", 0.1)
        threads.submit(workers.execute, endless, plan.folder)
        wait_until(lambda: is_working(plan.folder.root))
        threads.submit(workers.execute, quick[0], plan.folder).result(60)
        assert len(workers_of(psutil.Process())) == 2


def test_a_worker_that_is_dismissed_as_it_loads_is_given_no_task(tmp_path):
    plan = planned(tmp_path, CONFIG)
    with closing(Workers(1)) as workers, claimed(plan.folder):
        workers.start_ahead(1)
        workers.dismiss()
        assert workers_of(psutil.Process()) == []
        workers.execute(plan.tasks[0], plan.folder)
    assert plan.is_current(plan.tasks[0])


@pytest.mark.skipif(psutil.MACOS, reason="it cannot list the libraries that a process has loaded")
def test_a_worker_that_is_started_ahead_can_draw_before_any_task(tmp_path):
    with closing(Workers(2)) as workers:
        workers.start_ahead(1)
        workers.start_ahead(1)
        wait_until(lambda: workers._idle)
        (worker,) = workers_of(psutil.Process())
        assert any("matplotlib" in file.path for file in worker.memory_maps())


@pytest.mark.parametrize(
    ("death", "said"), [(signal.SIGKILL, "was killed, as happens when memory runs out"), (signal.SIGSEGV, "crashed")]
)
def test_a_death_fails_its_own_task_alone(tmp_path, monkeypatch, death, said):
    monkeypatch.chdir(tmp_path)  # for any core dump
    plan = planned(tmp_path, CONFIG + ENDLESS)
    quick, *_, endless = plan.computes.values()
    with ThreadPoolExecutor() as threads, closing(Workers(1)) as workers, claimed(plan.folder):
        doomed = threads.submit(workers.execute, endless, plan.folder)
        wait_until(lambda: is_working(plan.folder.root))
        waiting = threads.submit(workers.execute, quick, plan.folder)
        workers_of(psutil.Process())[0].send_signal(death)
        with pytest.raises(JobError, match=f"config.yaml:5: study 'endless': this job {said}"):
            doomed.result(60)
        waiting.result(60)
    assert plan.folder.is_current(quick.key, quick.fingerprint)


def test_ctrl_c_is_not_for_a_worker_even_as_it_starts(tmp_path, capfd):
    plan = planned(tmp_path, CONFIG)
    with closing(Workers(1)) as workers, claimed(plan.folder):
        workers.start_ahead(1)
        (worker,) = workers._all
        wait_until(lambda: worker.process.send_signal(signal.SIGINT) or workers._idle)
        workers.execute(plan.tasks[0], plan.folder)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("just_one", [False, True], ids=["stop", "cancel"])
def test_a_stop_ends_the_tasks_that_run_and_those_that_wait(tmp_path, just_one):
    plan = planned(tmp_path, CONFIG + ENDLESS)
    quick, *_, endless = plan.computes.values()
    with ThreadPoolExecutor() as threads, closing(Workers(1)) as workers, claimed(plan.folder):
        both = [threads.submit(workers.execute, endless, plan.folder) for _ in range(2)]
        wait_until(lambda: is_working(plan.folder.root))
        if just_one:
            workers.cancel(endless)
        else:
            workers.stop()
        assert [type(task.exception(60)) for task in both] == [StoppedError] * 2
        assert workers_of(psutil.Process()) == []
        threads.submit(workers.execute, quick, plan.folder).exception(60)
    assert plan.folder.is_current(quick.key, quick.fingerprint) == just_one


@pytest.mark.parametrize(("allowed_megabytes", "is_kept"), [(20, False), (600, True)])
def test_behind_a_launcher_it_is_pythons_memory_that_counts(tmp_path, monkeypatch, allowed_megabytes, is_kept):
    """In a Windows venv, python.exe is a small program that starts the real Python and waits."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr("dicesweep.run.workers.parent._BLOATED_BYTES", allowed_megabytes * 2**20)
    plan = planned(tmp_path, CONFIG)
    with closing(Workers(1)) as workers, claimed(plan.folder):
        workers.execute(plan.tasks[0], plan.folder)
        assert bool(workers._idle) == is_kept
