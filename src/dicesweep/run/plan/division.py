"""The tasks that solve and simulate a study's cells."""

from dataclasses import replace
from typing import NamedTuple

from dicesweep.config.study.study import Study
from dicesweep.results.compute import jobs
from dicesweep.run.plan.fingerprints import recipe_fingerprint, shard_fingerprint, share_fingerprint
from dicesweep.run.plan.tasks import Compute, Tally
from dicesweep.run.store import layout
from dicesweep.run.store.folder import Folder

_LONGEST_JOB_NAME = 48  # Windows allows a whole path only 259 characters


class Division(NamedTuple):
    """A study's jobs, and a task for each. Jobs that differ only in their labels may share one."""

    jobs: list[jobs.Job]
    computes: list[Compute]


def divided(study: Study, folder: Folder, for_cluster: bool) -> Division:
    """Into jobs of the size that suits, unless more is already done in those of the other size.

    So a plot can be edited at home after a run on a cluster, and nothing is computed again.
    """
    local = _division(study, jobs.LOCAL)
    if study.split_by is not None or (len(local.jobs) == 1 and not local.jobs[0].shares):
        return local
    cluster = _division(study, jobs.CLUSTER)
    suited_first = (cluster, local) if for_cluster else (local, cluster)
    return max(suited_first, key=lambda division: _share_done(division, folder))


def _share_done(division: Division, folder: Folder) -> float:
    """A shard's fingerprint is in its key, so any receipt under that key is for this very work."""
    tasks = [task for compute in division.computes for task in (*compute.shares, compute)]
    return sum(folder.receipt_path(task.key).exists() for task in tasks) / len(tasks)


def _shortened(job: str) -> str:
    """To whole `axis=value` parts. It is the fingerprint after them that tells shards apart."""
    while len(job) > _LONGEST_JOB_NAME and "/" in job:
        job = job.rpartition("/")[0]
    return job


def _division(study: Study, size: jobs.JobSize) -> Division:
    split = jobs.split(study, size)
    recipe, per_cell = recipe_fingerprint(study.recipe), jobs.seconds_per_cell(study)
    tasks = []
    spellings: dict[str, str] = {}  # a disk may ignore case
    for job in split:
        blocks = job.blocks(study.grid)
        digest = shard_fingerprint(recipe, blocks)
        shard = f"{_shortened(job.name)}/{digest}"
        shard = spellings.setdefault(shard.lower(), shard)
        costs = [(block.count, *per_cell[part.block]) for block, part in zip(blocks, job.parts, strict=True)]
        seconds = sum(cells * (solving + simulating) for cells, solving, simulating in costs)
        share_simulating = sum(cells * simulating for cells, _, simulating in costs) / seconds
        key, files = f"compute/{study.name}/{shard}", layout.shard_files(study.name, shard)
        task = Compute(key, files, study.place, study.recipe, blocks, seconds, share_simulating, fingerprint=digest)
        if shares := tuple(_tally(task, shard.rpartition("/")[0], trials) for trials in job.shares):
            after = {share.key: share.fingerprint for share in shares}
            solving_alone = seconds * (1 - share_simulating)
            task = replace(task, shares=shares, after=after, seconds=solving_alone, share_simulating=0)
        tasks.append(task)
    return Division(split, tasks)


def _tally(whole: Compute, job: str, trials: range) -> Tally:
    digest, study = share_fingerprint(whole.fingerprint, trials), whole.place.study
    key, files = f"tally/{study}/{job}/{digest}", layout.share_files(study, f"{job}/{digest}")
    seconds = whole.seconds * len(trials) / whole.recipe.trials
    return Tally(
        key, files, whole.place, whole.recipe, whole.blocks, seconds, whole.share_simulating, trials, fingerprint=digest
    )
