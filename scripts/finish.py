"""Tidy the results, and fail the run if a simulation disagreed."""

from dicesweep.run.snakemake.script import run_job

run_job()
