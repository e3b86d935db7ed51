"""Draw one plot from its study's tables."""

from dicesweep.run.snakemake.script import run_job

run_job()
