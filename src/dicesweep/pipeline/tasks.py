"""What each kind of job is told. Tasks hold data only, so a job imports just the libraries that it needs."""

from collections.abc import Mapping
from dataclasses import dataclass

from dicesweep.config.grid import Block
from dicesweep.config.place import Place
from dicesweep.config.study import Plot, Recipe, Study
from dicesweep.engine.jobs import Job


@dataclass(frozen=True, eq=False)
class Task:
    key: str  # the rule's name, then its wildcards
    fingerprint: str
    files: Mapping[str, str]  # what Snakemake expects of it, by table or format, relative to the results folder
    place: Place


@dataclass(frozen=True, eq=False)
class Compute(Task):
    recipe: Recipe
    blocks: list[Block]
    seconds: float


@dataclass(frozen=True, eq=False)
class Aggregate(Task):
    study: Study
    jobs: list[Job]
    shards: list[Mapping[str, str]]  # each job's files


@dataclass(frozen=True, eq=False)
class Draw(Task):
    study: Study
    plot: Plot


@dataclass(frozen=True, eq=False)
class Report(Task):
    studies: tuple[Study, ...]
    pictures: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Finish(Task):
    places: Mapping[str, Place]  # by study
    keys: frozenset[str]  # of every task that the config makes
