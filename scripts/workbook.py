"""Write a study's tables as an Excel workbook."""

from dicesweep.run.snakemake.script import run_job

run_job()
