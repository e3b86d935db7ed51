"""Write the report."""

from dicesweep.run.snakemake.script import run_job

run_job()
