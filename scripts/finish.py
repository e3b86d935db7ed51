"""Tidy the results, and fail the run if a simulation disagreed."""

from dicesweep.run.snakemake.job import run_job

run_job()
