"""A broken expectation fails the run and every rerun, and costs no result."""

import re
from contextlib import closing

import pandas as pd

from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store.claim import claimed
from dicesweep.run.workers.execute import execute
from dicesweep.run.workers.schedule import Schedule
from support import forked, jobs_run, snakemake, snapshot, write_config

CONFIG = """
model: single_roll
formats: [md]
trials: 100
grid: {bonus: 0..2}
measure: {hit: d20 + bonus >= 11}
expect: {=likely: hit >= 50%}
"""
BROKEN = CONFIG.replace("50%", "58%")
WORST = "Bonus 0: hit is 50.0%, 8.0 points under 58%."


def test_it_fails_every_run_until_it_is_mended(tmp_path):
    results = tmp_path / "results"
    write_config(tmp_path, CONFIG)
    assert forked("dicesweep", ["run"], tmp_path).endswith("The expectation holds.\n")
    written = snapshot(results).keys()
    assert {"report.html", "report.md", "plots/config_hit.png", "tables/config/expected.csv"} <= written

    write_config(tmp_path, BROKEN)
    output = snakemake(tmp_path, ok=False)
    assert (WORST in output, jobs_run(output, "compute"), snapshot(results).keys()) == (True, 0, written)
    for name in ("report.html", "report.md"):
        assert WORST in re.sub("</?(b|strong)>", "", (results / name).read_text(encoding="utf-8"))
    table = pd.read_csv(results / "tables" / "config" / "expected.csv")
    assert (set(table["expect"]), list(table["verdict"])) == ({"'=likely"}, ["broken", "broken", "holds"])

    before = snapshot(results)
    output = forked("dicesweep", ["run"], tmp_path, status=3)
    assert output.index(WORST) < output.index("The report is at")
    assert (output.endswith("The expectation is broken.\n"), snapshot(results)) == (True, before)

    write_config(tmp_path, BROKEN.partition("expect")[0].replace("[md]", "[png]"))
    snakemake(tmp_path)
    assert written - snapshot(results).keys() == {
        "report.md",
        *(f"tables/config/expected.{x}" for x in ("csv", "parquet")),
    }


class InProcess:
    most = 2
    execute = staticmethod(execute)


def test_under_watch_it_is_a_result_and_leaves_no_work_undone(tmp_path):
    plan = Plan(load_config(write_config(tmp_path, BROKEN + "plots: {}"), [f"output={tmp_path / 'out'}"]))
    with claimed(plan.folder), closing(Schedule(plan.folder, InProcess())) as schedule:
        schedule.follow(plan)
        while schedule.is_active:
            schedule.advance()
    assert (schedule.left, schedule.failures, WORST in schedule.broken) == (set(), {}, True)
