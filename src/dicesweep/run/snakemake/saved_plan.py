"""Hands a run's plan to its cluster jobs. Each reads the Snakefile again, by when the config may have changed."""

import os
import pickle
from pathlib import Path

from dicesweep.common.errors import ConfigError
from dicesweep.run.plan.plan import Plan
from dicesweep.run.snakemake.adapter import Snakemake
from dicesweep.run.snakemake.script import PLAN_IS_GONE


def _file_of(plan: Plan) -> Path:
    return plan.folder.scratch / f"plan-{plan.folder.run}.pickle"


def _variable(snakemake: Snakemake) -> str:
    """A workflow may import several modules, each with its own plan."""
    return f"DICESWEEP_PLAN_{snakemake.reading}"


def tell_jobs_of(plan: Plan, snakemake: Snakemake) -> None:
    """Name the plan's file to every job. It is in hexadecimal, as Snakemake does not quote a variable for the shell."""
    snakemake.set_for_jobs(_variable(snakemake), os.fsencode(_file_of(plan)).hex())


def save_plan(plan: Plan) -> None:
    """Write the plan for as long as its run holds the results folder."""
    _file_of(plan).write_bytes(pickle.dumps(plan))


def load_plan(snakemake: Snakemake) -> Plan:
    """In a job, give the plan of the run that started it."""
    try:
        file = Path(os.fsdecode(bytes.fromhex(os.environ[_variable(snakemake)])))
        return pickle.loads(file.read_bytes())
    except (KeyError, OSError):
        raise ConfigError(PLAN_IS_GONE) from None
