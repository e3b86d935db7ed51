"""Merge a study's shards into its tables."""

from dicesweep.run.snakemake.job import run_job

run_job()
