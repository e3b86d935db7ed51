"""Draw one plot from its study's tables."""

from dicesweep.run.snakemake.job import run_job

run_job()
