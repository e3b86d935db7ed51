"""The Snakefile's first step. It loads no library, so that workers can load theirs on other cores meanwhile."""

import atexit
from typing import TYPE_CHECKING, Any

from dicesweep.run.snakemake.adapter import Snakemake
from dicesweep.run.snakemake.script import collect_garbage_seldom
from dicesweep.run.workers.parent import FOR_PLOTS, FOR_TABLES, Workers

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
            has_room_for_two = workers.most > 2 and snakemake.cores > 1  # this process needs a core as well
            workers.warm_up(*([FOR_TABLES, FOR_PLOTS] if has_room_for_two else [FOR_TABLES + FOR_PLOTS]))

    from dicesweep.run.snakemake.snakefile import Run

    return Run(snakemake, shared["all"])
