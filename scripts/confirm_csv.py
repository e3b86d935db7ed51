"""Fail, and say why, if a CSV file that was asked for by name is not there."""

import sys
from pathlib import Path

from dicesweep.common import limits
from dicesweep.run.failure import JobError
from dicesweep.run.snakemake.script import record_failure

csv, log = map(Path, sys.argv[1:])
if not csv.exists():
    problem = f"a table of over {limits.CSV_ROWS:,} rows gets no CSV. Use {csv.with_suffix('.parquet')}."
    record_failure(JobError(problem), log)
    sys.exit(1)
