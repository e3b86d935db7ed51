"""A file that another program holds for a moment, as virus scanners do on Windows, does not fail a run."""

import errno
import os
import time
from collections import Counter

import pytest

from dicesweep.common import caches
from dicesweep.run.failure import JobError
from support import run_in_process, snapshot, write_config

CONFIG = "{trials: 0, studies: {s: {model: swap, plots: {}}}}"


def hold(monkeypatch, action, folder, refusals):
    """Has `os.<action>` refuse each file in `folder` so many times."""
    tries, act = Counter(), getattr(os, action)

    def reluctantly(*paths, **options):
        tries[paths] += 1
        if str(paths[-1]).startswith(str(folder)) and tries[paths] <= refusals:
            raise PermissionError(errno.EACCES, "Another process is using it", str(paths[0]), None, str(paths[-1]))
        return act(*paths, **options)

    monkeypatch.setattr(os, action, reluctantly)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


@pytest.mark.parametrize("action", ["replace", "unlink"])
def test_results_wait_to_be_renamed_and_deleted(tmp_path, monkeypatch, action):
    run_in_process(write_config(tmp_path, CONFIG.replace("{s:", "{earlier:")), tmp_path / "held")
    hold(monkeypatch, action, tmp_path / "held/tables", refusals=3)
    for output in ("held", "clean"):
        run_in_process(write_config(tmp_path, CONFIG), tmp_path / output)
    assert snapshot(tmp_path / "held") == snapshot(tmp_path / "clean")


def test_a_file_that_is_never_let_go_is_named(tmp_path, monkeypatch):
    hold(monkeypatch, "replace", tmp_path / "held/tables", refusals=1000)
    with pytest.raises(JobError, match="cannot write .*held/tables/s/.*: Another process is using it"):
        run_in_process(write_config(tmp_path, CONFIG), tmp_path / "held")


def test_the_cache_waits_too(tmp_path, monkeypatch):
    monkeypatch.setattr(caches, "user_cache_path", lambda name: tmp_path)
    hold(monkeypatch, "replace", tmp_path, refusals=3)
    caches.kept("thing", "1", lambda: b"first")
    assert caches.kept("thing", "1", lambda: b"second") == b"first"
