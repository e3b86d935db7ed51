"""Shorthands for the tests."""

import hashlib
import os
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import psutil
import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from dicesweep import ConfigError, sweep
from dicesweep.cli import app
from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store.claim import claimed
from dicesweep.run.workers.execute import execute
from forked import Forked

ROOT = Path(__file__).parents[1]
# The standard analyses as shipped. config/config.yaml is the user's to edit; .ci/run checks that the two are the same.
STANDARD = ROOT / "tests" / "standard.yaml"
SNAKEFILE = ["--snakefile", str(ROOT / "Snakefile")]
SNAKEMAKE = [sys.executable, "-m", "snakemake", *SNAKEFILE]
DICESWEEP = [sys.executable, "-m", "dicesweep"]


def from_yaml(text):
    return YAML(typ="safe", pure=True).load(text)


def close(expected, absolute=0.0):
    """Equal to the promised relative accuracy."""
    if isinstance(expected, dict):
        return pytest.approx({key: float(value) for key, value in expected.items()}, rel=1e-12, abs=absolute)
    return pytest.approx(float(Fraction(expected)), rel=1e-12, abs=absolute)


def rows(table, **where):
    for name, value in where.items():
        table = table[table[name] == value]
    return table


def metric(result, name, column="exact", **where):
    (value,) = rows(result.summary, metric=name, **where)[column]
    return value


def chances(result, name, column="exact", **where):
    found = rows(result.distribution, variable=name, **where)
    return dict(zip(found["value"], found[column], strict=True))


def roll(expression, trials=0, fractions=False, **let):
    """The tables of one expression, measured as the number `x`."""
    study = {"model": "single_roll", "let": let, "measure": {"x": f"0 + ({expression})"}, "fractions": fractions}
    return sweep(study, trials=trials)


def refusal(study, **options):
    with pytest.raises(ConfigError) as caught:
        sweep(from_yaml(study) if isinstance(study, str) else study, **options)
    return str(caught.value)


def warned(study):
    """A study's tables, and the text of each warning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tables = sweep(from_yaml(study) if isinstance(study, str) else study)
    return tables, [str(warning.message) for warning in caught]


def say(*words, ok=True):
    """The lines that the command prints, run in this process, with single spaces between words."""
    result = CliRunner().invoke(app, list(words), catch_exceptions=False, env={"COLUMNS": "120"})
    assert (result.exit_code == 0) == ok, result.output
    return [" ".join(line.split()) for line in result.output.splitlines()]


def write_config(folder, content):
    path = folder / "config" / "config.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def call(command, folder, ok=True, status=None, env=None, **options):
    """Run a command, and return all that it printed. A traceback is never acceptable."""
    run = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=500,
        **options,
    )
    return _as_expected(run.stdout, run.returncode, ok, status)


def _as_expected(output, returncode, ok, status):
    """A `status`, if there is one, is the very exit status that is expected."""
    assert ((returncode == 0) == ok) if status is None else (returncode == status), output[-3000:]
    assert "Traceback" not in output, output[-3000:]
    return output


def wait_until(happened, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := happened()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def workers_of(process):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if "dicesweep.run.workers.child" in child.cmdline() else []
    return found


def is_working(results):
    """Whether a task has begun in this results folder."""
    with suppress(OSError):
        return any(results.glob(".dicesweep/tasks/staging-*/*"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def forked(program, words, folder, ok=True, status=None, **options):
    """As `call`, for `snakemake` or `dicesweep`, at a fraction of the cost."""
    with Forked(program, words, folder, **options) as run:
        run.wait()
        return _as_expected(run.output, run.returncode, ok, status)


def snakemake(folder, *flags, **options):
    return forked("snakemake", [*SNAKEFILE, "--cores", "2", *flags], folder, **options)


def jobs_run(output, rule):
    return output.count(f"(Rule: {rule})")


def run_in_process(config, output, *overrides):
    """A run of the workflow's own tasks, without the cost of a process each. The plan's `outdated` is what it ran."""
    return carry_out(Plan(load_config(config, [f"output={output}", *overrides])))


def tables_of(config, output, *overrides):
    """The same, but only as far as the tables."""
    plan = Plan(load_config(config, [f"output={output}", *overrides]))
    return carry_out(plan, skipped=("plot", "report", "finish"))


def carry_out(plan, skipped=()):
    plan.check()
    with claimed(plan.folder):
        for task in plan.outdated:
            if task.rule not in skipped:
                execute(task, plan.folder)
    return plan


def snapshot(results, private=False):
    """The hash of every file in a results folder."""
    files = (path for path in sorted(results.rglob("*")) if path.is_file())
    found = {path.relative_to(results).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    return {name: digest for name, digest in found.items() if private or not name.startswith(".dicesweep")}
