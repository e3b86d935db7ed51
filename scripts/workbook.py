"""Write a study's tables as an Excel workbook."""

from dicesweep.run.snakemake.job import run_job

run_job()
