"""What people who know Snakemake expect of a workflow."""

import sys

import pandas as pd
import pytest

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from support import ROOT, call, forked, jobs_run, snakemake, write_config

CONFIG = """
trials: 0
studies:
  s: {model: death_saves, grid: {dc: [9, 10]}, plots: {hits: {kind: bar, x: dc, y: dead}}}
"""
IMPORTER = f"""
rule all:
    input: "copy.csv", "dice/plots/mine.png"
    default_target: True

module dice:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"output": "dice", "trials": 0, "studies": {{"s": {{"model": "swap", "grid": config, "plots": {{}}}}}}}}

use rule * from dice as dice_*

use rule compute from dice as dice_compute with:
    threads: 1

rule copy:
    input: "dice/tables/s/summary.csv"
    output: "copy.csv", touch("dice/plots/mine.png")
    shell: "cp {{input}} {{output[0]}}"
"""
ONE_OF_TWO = f"""
module {{0}}:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: dict(output="{{1}}", trials=0, studies=dict(s=dict(model="{{2}}", plots=dict())))

use rule * from {{0}} as {{0}}_*
"""


def test_one_file_is_brought_up_to_date_and_a_dry_run_says_so(tmp_path):
    csv, plot = "results/tables/s/summary.csv", "results/plots/hits.png"
    write_config(tmp_path, CONFIG)
    snakemake(tmp_path, csv, plot)
    assert not (tmp_path / "results/report.html").exists()
    assert "Nothing to be done" in snakemake(tmp_path, "--dry-run", plot, csv)
    write_config(tmp_path, CONFIG.replace("10]", "11]"))
    assert "rule plot" in snakemake(tmp_path, "--dry-run", plot)
    assert jobs_run(snakemake(tmp_path, str(tmp_path / csv)), "plot") == 0
    assert set(pd.read_csv(tmp_path / csv)["dc"]) == {9, 11}


def test_a_mistyped_target_gets_the_nearest_one(tmp_path):
    write_config(tmp_path, CONFIG)
    assert snakemake(tmp_path, "--dry-run", "results/plots/hit.png", ok=False).splitlines()[-1] == (
        "dicesweep: unknown target 'results/plots/hit.png'. Did you mean 'results/plots/hits.png'?"
    )


@pytest.mark.parametrize("asked", ["plots/hits.svg", "tables/t/summary.parquet", "tables/s/s.xlsx", "report.htm"])
def test_only_what_the_config_makes_is_a_target(tmp_path, asked):
    with pytest.raises(ConfigError, match="unknown target"):
        Plan(load_config(write_config(tmp_path, CONFIG))).target(f"results/{asked}")


def test_a_csv_that_a_table_is_too_long_for_is_explained(tmp_path):
    call([sys.executable, ROOT / "scripts/confirm_csv.py", "summary.csv", "log"], tmp_path, ok=False)
    assert "over 5,000,000 rows gets no CSV. Use summary.parquet." in (tmp_path / "log").read_text()


def test_as_a_module_it_takes_its_config_and_sees_edits(tmp_path):
    cores = ["--cores", "2"]
    (tmp_path / "Snakefile").write_text(IMPORTER)
    for label in ("first", "second"):
        forked("snakemake", [*cores, "--config", f"label={label}"], tmp_path)
        assert set(pd.read_csv(tmp_path / "copy.csv")["label"]) == {label}
    (tmp_path / "Snakefile").write_text(IMPORTER.replace("module dice:", "module dice:\n    prefix: 'in'"))
    assert forked("snakemake", cores, tmp_path, ok=False).splitlines() == [
        "dicesweep: the module cannot take a `prefix`. Set `output` in its config instead."
    ]


def test_two_modules_need_an_output_each(tmp_path):
    def run(second_output, ok):
        modules = [("a", "first", "swap"), ("b", second_output, "opposed")]
        (tmp_path / "Snakefile").write_text("".join(ONE_OF_TWO.format(*module) for module in modules))
        return forked("snakemake", ["--cores", "2", "a_all", "b_all"], tmp_path, ok=ok)

    assert "two modules would write to first. Give each its own `output`." in run("first", ok=False)
    run("second", ok=True)
    assert sorted(path.parent.name for path in tmp_path.glob("*/report.html")) == ["first", "second"]


def test_a_rule_that_asks_for_a_process_of_its_own_runs_its_real_command(tmp_path):
    (tmp_path / "Snakefile").write_text(IMPORTER.replace("threads: 1", 'benchmark: "timed/{study}/{shard}.tsv"'))
    forked("snakemake", ["--cores", "2", "--config", "label=a"], tmp_path)
    (timed,) = tmp_path.glob("timed/s/**/*.tsv")
    assert pd.read_csv(timed, sep="\t")["max_rss"][0] > 0
    assert set(pd.read_csv(tmp_path / "copy.csv")["label"]) == {"a"}


def test_conda_deployment_and_the_users_own_profiles_do_no_harm(tmp_path):
    write_config(tmp_path, "{trials: 0, studies: {s: {model: swap, plots: {}}}}")
    (tmp_path / "default").mkdir()
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("dry-run: true")
    output = forked("dicesweep", ["run", "--", "--sdm", "conda"], tmp_path)
    assert "need no conda environment" in output
    assert (tmp_path / "results/report.html").exists()
