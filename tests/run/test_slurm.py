"""On a real Slurm, the results are a local run's. Opt in with `make test-slurm`."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support import ROOT, call, snakemake, snapshot, write_config

pytestmark = pytest.mark.slurm
CONFIG = (
    "studies: {s: {model: death_saves, grid: {saves: 2..4, dc: 9..11}, split_by: saves, outputs: [survive, rounds]}}"
)
# This node has no accounting database, without which the plugin must be told how to see that a job has ended.
NO_ACCOUNTING = [
    "--slurm-status-command",
    "squeue",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks",
    "2",
]


def on_slurm(tmp_path, *flags):
    """Returns Slurm's record of the jobs."""
    assert os.geteuid() == 0, "run this as root"
    assert shutil.which("slurmd"), "apt-get install slurmd slurmctld slurm-client munge iproute2"
    workflow = [ROOT / ".venv/slurm/bin/dicesweep", "run", "--slurm", "--"]
    with tempfile.TemporaryDirectory() as node:  # a socket's path must be short
        call(
            ["unshare", "-nm", "bash", ROOT / "tests/slurm_node.sh", node, *workflow, *NO_ACCOUNTING, *flags], tmp_path
        )
        return Path(node, "jobs.txt").read_text()


def test_a_cells_trials_are_shared_among_slurms_jobs(tmp_path):
    write_config(tmp_path, "studies: {s: {model: death_saves, trials: 5e8, plots: {}}}")
    snakemake(tmp_path, "--config", "output=local")
    states = re.findall(r"JobState=(\w+)", on_slurm(tmp_path, "--resources", "small_jobs=1"))  # replaces the profile's
    assert len(states) >= 5
    assert set(states) == {"COMPLETED"}
    assert snapshot(tmp_path / "results") == snapshot(tmp_path / "local")


def test_slurm_gives_the_same_results_as_a_local_run(tmp_path):
    write_config(tmp_path, CONFIG)
    snakemake(tmp_path, "--config", "output=local")
    jobs = on_slurm(tmp_path)
    assert re.findall(r"JobState=(\w+)", jobs) == ["COMPLETED"] * 3  # the compute jobs, and no others
    assert re.findall(r"TimeLimit=(\d+)", jobs) == ["11"] * 3
    assert snapshot(tmp_path / "results") == snapshot(tmp_path / "local")
