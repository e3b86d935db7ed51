"""A cluster's jobs, on a stand-in for its queue. test_slurm.py has a real one."""

import os
import sys

import pytest
from typer.testing import CliRunner

from dicesweep.cli import app
from support import ROOT, SNAKEMAKE, call, forked, run_in_process, snapshot

CONFIG = """
output: "Bob's \\"$(touch hacked)\\""
trials: 100
studies:
  fight: {model: single_roll, grid: {weapon: weapons.csv}, measure: {damage: weapon.roll}, plots: {}}
"""
RESULTS = 'Bob\'s "$(touch hacked)"'
# An executor plugin. While a job waits, the user types `QUEUE_EDIT`. The job gets no variable that it is not sent.
QUEUE = """
import os
import subprocess

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.settings import CommonSettings

common_settings = CommonSettings(
    non_local_exec=True, implies_no_shared_fs=False, job_deploy_sources=False, pass_envvar_declarations_to_cmd=True
)


class Executor(RemoteExecutor):
    def run_job(self, job):
        subprocess.run(os.environ["QUEUE_EDIT"], shell=True, check=True)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("DICESWEEP")}
        failed = subprocess.run(self.format_job_exec(job), shell=True, env=environment).returncode
        (self.report_job_error if failed else self.report_job_success)(SubmittedJobInfo(job))

    async def check_active_jobs(self, active_jobs):
        for job in active_jobs:
            yield job

    def cancel_jobs(self, active_jobs):
        pass
"""
QUICKLY = ["--seconds-between-status-checks", "1"]


@pytest.fixture
def queue(tmp_path):
    """Writes a game in tmp_path. Gives the environment in which the executor `slurm` is the stand-in."""
    plugin = tmp_path / "plugins" / "snakemake_executor_plugin_slurm" / "__init__.py"
    plugin.parent.mkdir(parents=True)
    plugin.write_text(QUEUE)
    (tmp_path / "my.yaml").write_text(CONFIG)
    (tmp_path / "weapons.csv").write_text("name,roll\naxe,d12\nsword,2d6\n")
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path / "plugins"), *sys.path])}


def clean_tables(folder):
    return snapshot(run_in_process(folder / "my.yaml", folder / "clean").folder.root / "tables")


def test_a_queued_job_outlasts_a_renamed_study_and_output(tmp_path, queue):
    expected = clean_tables(tmp_path)
    (tmp_path / "edited.yaml").write_text(CONFIG.replace("fight", "duel").replace("Bob", "Ann"))
    edit = {"QUEUE_EDIT": "mv edited.yaml my.yaml"}
    output = forked("dicesweep", ["run", "my.yaml", "--slurm", "--", *QUICKLY], tmp_path, env=queue | edit)
    assert "duel" in (tmp_path / "my.yaml").read_text()
    assert snapshot(tmp_path / RESULTS / "tables") == expected
    assert "The report is at" in output
    assert not (tmp_path / "hacked").exists()


def test_a_queued_job_outlasts_a_broken_configfile_and_a_deleted_spreadsheet(tmp_path, queue):
    expected = clean_tables(tmp_path)
    edit = {"QUEUE_EDIT": "echo 'studies: [' > my.yaml && rm weapons.csv"}
    flags = ["--configfile", "my.yaml", "--profile", ROOT / "profiles/slurm", *QUICKLY]
    call([*SNAKEMAKE, *flags], tmp_path, env=queue | edit)
    assert not (tmp_path / "weapons.csv").exists()
    assert snapshot(tmp_path / RESULTS / "tables") == expected


def test_each_module_finds_its_spreadsheets_and_its_jobs_find_its_plan(tmp_path, queue):
    expected = clean_tables(tmp_path)
    (tmp_path / "config").mkdir()
    for name in ("my.yaml", "weapons.csv"):
        (tmp_path / name).rename(tmp_path / "config" / name)
    (tmp_path / "workflow").mkdir()
    (tmp_path / "workflow/spells.csv").write_text("name,roll\nbolt,d4\n")
    (tmp_path / "workflow/Snakefile").write_text(f"""
configfile: "config/my.yaml"

module weapons:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: config | dict(output="first")

module spells:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: dict(output="second", model="single_roll", grid=dict(spell="spells.csv"), measure=dict(x="spell.roll"))

use rule * from weapons as weapons_*
use rule * from spells as spells_*
""")
    targets = ["first/tables/fight/summary.csv", "spells_report"]
    words = [*targets, "--profile", ROOT / "profiles/slurm", *QUICKLY]
    call([sys.executable, "-m", "snakemake", *words], tmp_path, env=queue | {"QUEUE_EDIT": "rm -f */*.csv"})
    assert snapshot(tmp_path / "first/tables") == expected
    assert "bolt" in next(tmp_path.glob("second/tables/*/summary.csv")).read_text()


def test_slurm_without_its_plugin_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "snakemake_executor_plugin_slurm", None)
    result = CliRunner().invoke(app, ["run", "--slurm"])
    assert result.exit_code == 1
    assert "pip install '.[slurm]'" in result.output
