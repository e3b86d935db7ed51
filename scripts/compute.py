"""Solve and simulate one job's cells into a shard."""

from dicesweep.run.snakemake.script import run_job

run_job()
