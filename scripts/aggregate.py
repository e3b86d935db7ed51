"""Merge a study's shards into its tables."""

from dicesweep.run.snakemake.script import run_job

run_job()
