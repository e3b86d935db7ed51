"""A config written for the first release runs on top of the results that it wrote, and gives the same tables."""

import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

from dicesweep.config.load import load_config
from dicesweep.results.tables import layout
from dicesweep.run.plan.plan import Plan
from support import ROOT, from_yaml, run_in_process, snapshot

RELEASED = ROOT / "tests" / "released"
CONFIG = RELEASED / "config.yaml"
STUDIES = list(from_yaml(CONFIG.read_text(encoding="utf-8"))["studies"])
SIMULATED = ["simulated", "sd", "ci_low", "ci_high", "observed"]  # the same only within one version


def released_results(folder):
    shutil.unpack_archive(RELEASED / "results.zip", folder)
    return folder / "results"


@pytest.fixture(scope="module")
def then(tmp_path_factory):
    return released_results(tmp_path_factory.mktemp("then"))


@pytest.fixture(scope="module")
def now(tmp_path_factory):
    return run_in_process(CONFIG, released_results(tmp_path_factory.mktemp("now"))).folder.root


@pytest.mark.parametrize("table", ["summary", "distribution"])
@pytest.mark.parametrize("study", STUDIES)
def test_columns_types_and_exact_values_are_the_same(then, now, study, table):
    old, new = (results / "tables" / study / f"{table}.parquet" for results in (then, now))
    assert pq.read_schema(new).equals(pq.read_schema(old))
    assert layout.read_metadata(pq.read_schema(old)).keys() <= layout.read_metadata(pq.read_schema(new)).keys()
    for read, ending in ((pd.read_parquet, ".parquet"), (pd.read_csv, ".csv")):
        expected, found = (read(path.with_suffix(ending)) for path in (old, new))
        assert list(found) == list(expected)
        expected, found = (frame.drop(columns=SIMULATED, errors="ignore") for frame in (expected, found))
        # An endless rule may add 1e-15. In CSV, the release wrote a whole float as an integer.
        pd.testing.assert_frame_equal(found, expected, rtol=1e-12, atol=1e-15, check_dtype=ending == ".parquet")


def test_every_path_is_kept_and_nothing_old_is_left(then, now, tmp_path):
    assert snapshot(now).keys() == snapshot(then).keys()
    run_in_process(CONFIG, tmp_path / "clean")
    assert snapshot(now, private=True) == snapshot(tmp_path / "clean", private=True)


def test_released_files_that_came_without_receipts_are_known_as_ours(tmp_path):
    results = released_results(tmp_path)
    shutil.rmtree(results / ".dicesweep")
    plan = Plan(load_config(CONFIG, [f"output={results}"]))
    plan.check()
    assert plan.outdated == plan.tasks
