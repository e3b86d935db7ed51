"""The real workflow: the standard run, and results that stay right after any edit."""

import json
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

from dicesweep import sweep
from dicesweep.config.load import load_config
from support import (
    DICESWEEP,
    ROOT,
    SNAKEMAKE,
    STANDARD,
    call,
    from_yaml,
    jobs_run,
    run_in_process,
    snakemake,
    snapshot,
    write_config,
)

STEMS = """advantage disadvantage advantage_rolltimes disadvantage_rolltimes original_compare dice_distribution
death_save_scenarios ten_thousand_scores ten_thousand_bust keep_one_or_two throw_or_bank two_d6 opposed_tokens
endgame damage_methods damage_tokens attack_support yellow_dice yellow_allies""".split()
CONFIG = """\
seed: 1
trials: 200
studies:
  pools:
    model: single_roll
    grid:
      count: [4]
      sides: [6]
      keep: {low: 1, high: 3}
    measure: {total: (count)d(sides)kh(keep)}
    split_by: [count]
    plots:
      means: {kind: bar, x: keep, y: total, color: count}
"""


def assert_equals_a_clean_run(folder, tmp_path):
    shutil.rmtree(tmp_path / "clean", ignore_errors=True)
    with chdir(folder):
        run_in_process(Path("config/config.yaml"), tmp_path / "clean")
    assert snapshot(folder / "results", private=True) == snapshot(tmp_path / "clean", private=True)


@pytest.mark.xdist_group("standard")
def test_the_standard_run(standard):
    folder, output = standard
    studies = load_config(STANDARD).studies
    drawn = {path.stem for path in (folder / "results" / "plots").iterdir()}
    assert drawn == {plot.stem for study in studies for plot in study.plots} >= set(STEMS)
    fanned_over = set(re.findall(r"/(\w+)=[^/]+/[0-9a-f]{16}\.summary", output))
    assert fanned_over == {"saves", "status", "reason", "roll_time", "dice_in_hand", "tokens", "method"}
    assert 60 <= jobs_run(output, "compute") + jobs_run(output, "aggregate") + jobs_run(output, "plot") <= 110
    assert "Nothing to be done" in snakemake(folder, "--configfile", str(STANDARD))


def test_snakemake_runs_what_is_outdated_with_or_without_its_own_records(tmp_path):
    """test_edits.py has every kind of edit, in process."""
    folder = tmp_path / "project"

    def rerun(text, computes):
        write_config(folder, text)
        assert jobs_run(snakemake(folder), "compute") == computes, text
        assert_equals_a_clean_run(folder, tmp_path)

    rerun(CONFIG, 1)
    rerun(CONFIG.replace("[4]", "[5, 4]"), 1)
    shutil.rmtree(folder / ".snakemake")
    rerun(CONFIG.replace("low:", "least:"), 0)


def test_a_removed_study_goes_and_a_dry_run_writes_nothing(tmp_path):
    write_config(tmp_path, CONFIG + "  other: {model: swap, plots: {}}\n")
    assert "count=4" in snakemake(tmp_path, "--dry-run")
    assert not (tmp_path / "results").exists()
    snakemake(tmp_path)
    before = snapshot(tmp_path / "results", private=True)
    write_config(tmp_path, CONFIG)
    assert "rule report" in snakemake(tmp_path, "--dry-run")
    assert snapshot(tmp_path / "results", private=True) == before
    output = snakemake(tmp_path)
    assert jobs_run(output, "compute") == jobs_run(output, "plot") == 0
    assert not list((tmp_path / "results").rglob("other*"))


def test_editing_the_source_reruns_what_it_touches_and_a_wrong_simulation_fails_every_run(tmp_path):
    source = tmp_path / "checkout" / "src" / "dicesweep"
    shutil.copytree(ROOT / "src" / "dicesweep", source)
    for folder in ("workflow", "profiles", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / "checkout" / folder)
    shutil.copy(ROOT / "Snakefile", tmp_path / "checkout")
    env = {"PYTHONPATH": str(source.parent), "PYTHONDONTWRITEBYTECODE": ""}
    write_config(
        tmp_path, "studies: {s: {model: death_saves, grid: {dc: [12, 10]}, plots: {p: {kind: bar, x: dc, y: dead}}}}"
    )
    command = [*SNAKEMAKE, "--cores", "1"]
    call(command, tmp_path, env=env)
    picture = (tmp_path / "results/plots/p.png").read_bytes()

    def edit(name, old, new):
        text = (source / name).read_text()
        assert old in text
        (source / name).write_text(text.replace(old, new))

    edit("present/charts/colours.py", "#0072b2", "#000000")
    assert jobs_run(call(command, tmp_path, env=env), "compute") == 0
    assert (tmp_path / "results/plots/p.png").read_bytes() != picture

    edit(
        "models/builtin/death_saves/play.py", 'natural >= cell["dc"] - bonus', 'natural >= max(11, cell["dc"]) - bonus'
    )
    for again in (False, True):
        words = [*DICESWEEP, "run", "--cores", "1"] if again else command
        output = call(words, tmp_path, status=4 if again else 1, env=env)
        assert "study 's': the simulation disagrees with the exact answer in the cell dc=10" in output
        assert len(pd.read_parquet(tmp_path / "results/tables/s/summary.parquet")) == 10
        assert "Check failed" in (tmp_path / "results/report.html").read_text()


def test_results_are_the_same_bytes_on_one_core_and_eight_and_equal_sweep(tmp_path):
    text = "formats: [png, svg, pdf]\n" + CONFIG.replace("[4]", "3..5").replace("trials: 200", "trials: 70000")
    write_config(tmp_path, text)
    snakemake(tmp_path, "--cores", "8", "--config", "output=eight", workers=True)
    write_config(tmp_path, text.replace("[count]", "[keep]"))
    call([*SNAKEMAKE, "--cores", "1", "--config", "output=one"], tmp_path, env={"PYTHONHASHSEED": "5"})
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "eight")
    expected = sweep(from_yaml(text)["studies"]["pools"], trials=70_000, seed=1).distribution
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "one/tables/pools/distribution.parquet"), expected)


def test_a_configfile_replaces_the_default_and_is_read_as_typed(tmp_path):
    write_config(tmp_path, CONFIG)
    (tmp_path / "my.yaml").write_text("studies: {only: {model: death_saves, grid: {saves: 1:2, dc: 010}, plots: {}}}")
    snakemake(tmp_path, "--configfile", "my.yaml", "--config", "trials=1e2", "output=out")
    assert [path.name for path in (tmp_path / "out/tables").iterdir()] == ["only"]
    summary = pd.read_parquet(tmp_path / "out/tables/only/summary.parquet")
    assert summary[["saves", "dc", "trials"]].drop_duplicates().to_numpy().tolist() == [[1, 10, 100], [2, 10, 100]]


def test_users_text_stays_text_in_paths_commands_and_csv(tmp_path):
    labels = ["$(touch hacked)", "../../up", "=A1", "+1", "-1+1", "@x", "{wild}", "Épée 'a' \"b\", c"]
    study = {"model": "swap", "grid": {"label": labels[:3]}, "split_by": ["label"], "outputs": ["gain"], "plots": {}}
    config = {"output": "my results; $(touch hacked) 'é'", "trials": 0}
    config["studies"] = {"split": study, "whole": study | {"grid": {"label": labels}, "split_by": []}}
    write_config(tmp_path, json.dumps(config, ensure_ascii=False).encode("utf-16"))
    snakemake(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".snakemake", "config", config["output"]]
    assert not list(tmp_path.rglob("hacked"))
    table = tmp_path / config["output"] / "tables" / "whole" / "summary.parquet"
    assert list(pd.read_parquet(table)["label"]) == labels
    assert list(pd.read_csv(table.with_suffix(".csv"))["label"]) == [
        "'" * (text[0] in "=+-@") + text for text in labels
    ]
