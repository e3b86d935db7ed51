"""Write the report."""

from dicesweep.pipeline import work
from dicesweep.pipeline.job import run_job

run_job(work.report)
