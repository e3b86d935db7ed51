"""The Snakefile's first step.

It starts a worker before it loads any library. Each process takes about a second to load them, and so both do it at
the same time.
"""

import atexit
from typing import TYPE_CHECKING, Any

from dicesweep.common.garbage import collect_garbage_seldom
from dicesweep.run.snakemake.adapter import Snakemake
from dicesweep.run.workers.parent import Workers

if TYPE_CHECKING:
    from dicesweep.run.snakemake.snakefile import Run


def start(workflow: Any) -> "Run":
    collect_garbage_seldom()
    snakemake = Snakemake(workflow)
    shared = snakemake.shared("workers")
    if not shared:
        shared["all"] = workers = Workers()
        atexit.register(workers.close)
        if workers.most > 1 and snakemake.may_run_jobs:
            workers.start_ahead(1)

    from dicesweep.run.snakemake.snakefile import Run

    return Run(snakemake, shared["all"])
