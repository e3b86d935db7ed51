"""Write the report as Markdown."""

from dicesweep.run.snakemake.script import run_job

run_job()
