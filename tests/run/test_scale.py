"""How work is divided: one cell's trials among jobs, and jobs for a cluster."""

import os
import sys

import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.results.compute import jobs
from dicesweep.run.plan.plan import Plan
from support import (
    ROOT,
    SNAKEMAKE,
    call,
    carry_out,
    from_yaml,
    jobs_run,
    run_in_process,
    snakemake,
    snapshot,
    write_config,
)

STUDIES = {
    "built in": "model: death_saves, grid: {dc: [9, 10], label: [a, b]}, baseline: {dc: 10}",
    "given": "model: single_roll, let: {a: d20}, measure: {wide: a * d1000, rare: a given a > 19}",
    "unsolved": "model: single_roll, solve: false, grid: {n: [1, 2]}, measure: {x: (n)d6}, baseline: {n: 1}, "
    "derive: {gain: delta(x)}",
}


@pytest.fixture
def tiny_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "LOCAL", jobs.JobSize(1e-4, 1e-5))
    monkeypatch.setattr(jobs, "_solving_and_simulating", lambda recipe, block: (1e-9, 1.0))


def planned(tmp_path, study, **options):
    config = write_config(tmp_path, f"studies: {{s: {{{study}, plots: {{}}}}}}")
    return Plan(load_config(config, [f"output={tmp_path / 'results'}"]), **options)


@pytest.mark.parametrize("kind", STUDIES)
def test_shared_trials_give_the_same_bytes_as_one_job(tmp_path, tiny_jobs, kind):
    study = f"{STUDIES[kind]}, trials: 300001"
    plan = carry_out(planned(tmp_path, study))
    assert {len(task.shares) for task in plan.computes.values()} == {4}
    whole = run_in_process(
        write_config(tmp_path, f"studies: {{s: {{{study}, plots: {{}}, split_by: []}}}}"), tmp_path / "w"
    )
    assert whole.tallies == []
    assert snapshot(tmp_path / "results") == snapshot(tmp_path / "w")


def test_a_job_whose_trials_were_shared_simulates_nothing_itself(tmp_path, tiny_jobs, monkeypatch):
    monkeypatch.setattr("dicesweep.results.compute.simulation.simulate", None)
    carry_out(planned(tmp_path, "model: swap, trials: 200000"))
    assert set(pd.read_parquet(tmp_path / "results/tables/s/summary.parquet")["trials"]) == {200_000}


def test_a_billion_trials_make_even_shares(tmp_path):
    shares = [task.trials for task in planned(tmp_path, "model: death_saves, trials: 1e9").tallies]
    assert len(shares) == 32
    assert [share.start for share in shares] + [10**9] == [0] + [share.stop for share in shares]
    assert max(map(len, shares)) < 1.01 * min(map(len, shares))


def test_shares_are_no_finer_than_is_of_use(tmp_path):
    many_cells = planned(tmp_path, "model: death_saves, grid: {dc: 1..20}, trials: 1e9")
    on_a_cluster = planned(tmp_path, "model: death_saves, trials: 1e10", for_cluster=True)
    assert min(task.seconds for task in many_cells.tallies) > 3
    assert min(task.seconds for task in on_a_cluster.tallies) > 60


def test_a_cluster_gets_jobs_of_minutes(tmp_path):
    study = "model: death_saves, grid: {saves: 1..10, dc: 1..20, status: 0..9}, trials: 2e7"
    local, cluster = (
        [task.seconds for task in planned(tmp_path, study, for_cluster=flag).computes.values()]
        for flag in (False, True)
    )
    assert max(local) < 60 < min(cluster) <= max(cluster) < 600
    resources = from_yaml((ROOT / "profiles/slurm/config.yaml").read_text())["resources"]
    flags = [f"{name}={amount}" for name, amount in resources.items()]
    output = snakemake(tmp_path, "--dry-run", "--config", "output=new", "--resources", *flags)
    assert output.count("rule compute:") == len(cluster)


@pytest.mark.parametrize("first_on_cluster", [False, True])
def test_work_done_in_jobs_of_the_other_size_is_kept(tmp_path, tiny_jobs, first_on_cluster):
    study = "model: death_saves, grid: {dc: [9, 10]}, trials: 70000"
    other = planned(tmp_path, study, for_cluster=not first_on_cluster)
    first = carry_out(planned(tmp_path, study, for_cluster=first_on_cluster))
    assert first.computes.keys() != other.computes.keys()
    assert planned(tmp_path, study, for_cluster=not first_on_cluster).outdated == []


def test_a_hundred_million_cells_can_be_planned(tmp_path):
    plan = planned(tmp_path, "model: single_roll, trials: 0, grid: {a: 1..1e4, b: 1..1e4}, measure: {x: d6 + a > b}")
    assert sum(block.size for task in plan.computes.values() for block in task.blocks) == 10**8


def test_the_workflow_shares_trials_and_leaves_tables_that_equal_sweep(tmp_path):
    study = "{model: death_saves, grid: {saves: 1}, outputs: [survive], plots: {}}"
    write_config(tmp_path, f"{{trials: 1e6, studies: {{s: {study}}}}}")
    tiny_jobs = "from dicesweep.results.compute import jobs\njobs.LOCAL = jobs.JobSize(0.01, 0.0025)"
    (tmp_path / "sitecustomize.py").write_text(tiny_jobs)
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    assert jobs_run(call([*SNAKEMAKE, "--cores", "1"], tmp_path, env={"PYTHONPATH": paths}), "tally") >= 2
    expected = sweep(from_yaml(study), trials=10**6).summary
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "results/tables/s/summary.parquet"), expected)
