"""Write the report."""

from dicesweep.run.snakemake.job import run_job

run_job()
