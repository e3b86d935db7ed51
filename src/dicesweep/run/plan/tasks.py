"""What each kind of job is told. Tasks hold data only, so a job imports just the libraries that it needs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dicesweep.config.grid.grid import Block
from dicesweep.config.source.place import Place
from dicesweep.config.study.plot import Plot
from dicesweep.config.study.study import Config, Recipe, Study
from dicesweep.results.compute.jobs import Job

_FEW_TASKS = 12


@dataclass(frozen=True, eq=False)
class Task:
    key: str  # the rule's name, then its wildcards
    files: Mapping[str, str]  # what it always writes, by table or format, relative to the results folder
    place: Place
    after: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # key → fingerprint, of the tasks it awaits
    fingerprint: str = field(default="", kw_only=True)

    @property
    def rule(self) -> str:
        """Names its Snakemake rule, its script, and its function in `actions.py`."""
        return self.key.partition("/")[0]

    @property
    def possible_files(self) -> list[str]:
        return list(self.files.values())


@dataclass(frozen=True, eq=False)
class Heavy(Task):
    """Work on cells, which is what a cluster is for."""

    recipe: Recipe
    blocks: list[Block]
    seconds: float
    share_simulating: float  # of those seconds; the rest go on solving

    @property
    def trials_in_a_cell(self) -> int:
        return self.recipe.trials


@dataclass(frozen=True, eq=False)
class Tally(Heavy):
    trials: range

    @property
    def trials_in_a_cell(self) -> int:
        return len(self.trials)


@dataclass(frozen=True, eq=False)
class Compute(Heavy):
    shares: tuple[Tally, ...] = ()  # if there are any, they do all its simulating


@dataclass(frozen=True, eq=False)
class Aggregate(Task):
    study: Study
    jobs: list[Job]
    shards: list[Mapping[str, str]]  # each job's files
    other_files: list[str]  # the tables that only some studies have, and the CSVs. A very long table gets none

    @property
    def possible_files(self) -> list[str]:
        return [*self.files.values(), *self.other_files]


@dataclass(frozen=True, eq=False)
class Export(Task):
    tables: Mapping[str, str]  # a file for each sheet of the workbook


@dataclass(frozen=True, eq=False)
class DrawPlot(Task):
    study: Study
    plot: Plot


@dataclass(frozen=True, eq=False)
class Report(Task):
    title: str
    notes: str
    studies: tuple[Study, ...]
    has_workbooks: bool
    sections: Mapping[str, str]  # by study: a fingerprint of all that its section is made from


@dataclass(frozen=True, eq=False)
class MarkdownReport(Task):
    config: Config


@dataclass(frozen=True, eq=False)
class Finish(Task):
    config: str  # its file, for a later run of another to name
    places: Mapping[str, Place]  # by study
    keys: frozenset[str]  # of every task that the config makes


def is_little_work(tasks: Collection[Task]) -> bool:
    """Whether one worker is enough: there is at most one job to compute, and then a few tables and plots."""
    return len(tasks) <= _FEW_TASKS and sum(isinstance(task, Heavy) for task in tasks) <= 1
