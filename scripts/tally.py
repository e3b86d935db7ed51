"""Simulate a share of one cell's trials."""

from dicesweep.run.snakemake.script import run_job

run_job()
