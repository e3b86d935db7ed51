"""Solve and simulate one job's cells into a shard."""

from dicesweep.pipeline import work
from dicesweep.pipeline.job import run_job

run_job(work.compute)
