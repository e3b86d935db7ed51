"""Fail, and say why, if a CSV file that was asked for by name is not there."""

import sys
from pathlib import Path

from dicesweep.common import limits
from dicesweep.run.snakemake.script import log_problem

csv, log = map(Path, sys.argv[1:])
if not csv.exists():
    log_problem(f"a table of over {limits.CSV_ROWS:,} rows gets no CSV. Use {csv.with_suffix('.parquet')}.", log)
    sys.exit(1)
