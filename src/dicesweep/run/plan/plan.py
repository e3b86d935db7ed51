"""Turns a config into tasks, in an order in which they can be run."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, unknown
from dicesweep.config.problems import Problems
from dicesweep.config.source.place import Place
from dicesweep.config.study.study import Config, Study
from dicesweep.run.plan.division import divided
from dicesweep.run.plan.fingerprints import fingerprinted, section_fingerprint
from dicesweep.run.plan.tasks import Aggregate, Compute, DrawPlot, Export, Finish, MarkdownReport, Report, Task
from dicesweep.run.store import layout, portable
from dicesweep.run.store.folder import PRIVATE, Folder
from dicesweep.run.store.ownership import refuse_to_replace


def _awaiting(*tasks: Task) -> dict[str, str]:
    return {task.key: task.fingerprint for task in tasks}


class Plan:
    def __init__(self, config: Config, for_cluster: bool = False) -> None:
        self.config, self.folder, self.for_cluster = config, Folder(Path(config.output)), for_cluster
        self.computes: dict[str, Compute] = {}
        self.aggregates: dict[str, Aggregate] = {}
        self.workbooks: dict[str, Export] = {}
        self.draws: dict[str, DrawPlot] = {}
        self.place = Place(config.studies[0].place.file)
        self._add_studies()
        self.results: list[Task] = [*self.aggregates.values(), *self.workbooks.values(), *self.draws.values()]
        self.markdown = [self._markdown()] if layout.MARKDOWN in config.formats else []
        self.results += self.markdown
        self.report = self._report()
        self.tallies = [share for compute in self.computes.values() for share in compute.shares]
        self.tasks: list[Task] = [*self.tallies, *self.computes.values(), *self.results, self.report]
        self.finish = self._finish()
        self.tasks.append(self.finish)
        self.by_key = {task.key: task for task in self.tasks}

    def _add_studies(self) -> None:
        problems = Problems(self.place)
        for study in self.config.studies:
            with Problems(study.place, problems.found).at():
                self._add_study(study)
        if len(self.computes) > limits.JOBS:
            problems.add(f"the studies make more than the limit of {limits.JOBS:,} jobs. Use `split_by` less.")
        if problems:
            raise problems.as_error()

    def _add_study(self, study: Study) -> None:
        if portable.ON_WINDOWS and (refusals := portable.device_names(study)):
            raise refusals[0]
        name, place = study.name, study.place
        split, computes = divided(study, self.folder, self.for_cluster)
        self.computes |= {task.key: task for task in computes}
        # So that an edit to one plot, or to a comment, touches no table and no other plot.
        bare = replace(study, plots=(), remarks=())
        shards, others = [task.files for task in computes], layout.other_table_files(name, study.tables)
        tables = Aggregate(f"aggregate/{name}", layout.table_files(name), place, bare, split, shards, others)
        tables = self.aggregates[name] = fingerprinted(replace(tables, after=_awaiting(*computes)))
        if layout.WORKBOOK in self.config.formats:
            files = {layout.WORKBOOK: layout.workbook_file(name)}
            sheets = {table: layout.table_file(name, table) for table in study.tables}
            workbook = Export(f"workbook/{name}", files, place, sheets, after=_awaiting(tables))
            self.workbooks[name] = fingerprinted(workbook)
        for plot in study.plots or ():
            files = layout.plot_files(plot.stem, self.config.formats)
            draw = DrawPlot(f"plot/{plot.stem}", files, place, bare, plot, after=_awaiting(tables))
            self.draws[plot.stem] = fingerprinted(draw)

    def _report(self) -> Report:
        files, after = {"html": layout.REPORT}, _awaiting(*self.aggregates.values(), *self.workbooks.values())
        studies = self.config.studies
        sections = {study.name: section_fingerprint(study, self.aggregates[study.name]) for study in studies}
        about = self.config.title, self.config.notes, studies, bool(self.workbooks)
        return fingerprinted(Report("report", files, self.place, *about, sections, after=after))

    def _markdown(self) -> MarkdownReport:
        files, after = {layout.MARKDOWN: layout.MARKDOWN_REPORT}, _awaiting(*self.aggregates.values())
        config = replace(self.config, output="")  # its links are relative, so the folder may move
        return fingerprinted(MarkdownReport("markdown", files, self.place, config, after=after))

    def _finish(self) -> Finish:
        keys = frozenset([*(task.key for task in self.tasks), "finish"])
        places = {study.name: study.place for study in self.config.studies}
        files, after = {"marker": layout.FINISHED}, _awaiting(*self.draws.values(), *self.markdown, self.report)
        return fingerprinted(Finish("finish", files, self.place, self.place.file, places, keys, after=after))

    def path(self, name: str) -> str:
        """With forward slashes on Windows too, as Snakemake matches paths by their text."""
        return (self.folder.root / name).as_posix()

    def paths(self, *tasks: Task) -> list[str]:
        return [self.path(name) for task in tasks for name in task.files.values()]

    @cached_property
    def files(self) -> list[str]:
        return [name for task in self.tasks for name in task.possible_files]

    @property
    def public_files(self) -> list[str]:
        return [name for name in self.files if not name.startswith(PRIVATE)]

    def target(self, asked: str) -> str:
        """The path of a file that was asked for by name, however that was spelt."""
        wanted, root = Path(asked).parent.resolve() / Path(asked).name, self.folder.root
        for name in self.files:
            if Path(name).name == wanted.name and (root / name).parent.resolve() == wanted.parent:
                return self.path(name)
        raise ConfigError(unknown("target", asked, map(self.path, self.public_files)))

    def check(self) -> None:
        """Raise ConfigError, without writing anything, if a run could not put its files in the folder."""
        with self.folder.writing():
            portable.check_paths(self.folder.root, self.files)
            self.folder.check_usable()
            refuse_to_replace(self.folder, [(task.key, self._sure_to_write(task)) for task in self.tasks])

    def _sure_to_write(self, task: Task) -> list[str]:
        """A table that was too long for a CSV last time may have the user's own extract beside it."""
        has_run = self.folder.receipt_path(task.key).exists()
        return list(task.files.values()) if has_run else task.possible_files

    @cached_property
    def leftovers(self) -> list[str]:
        """The keys of tasks whose files are in the folder, and which the config no longer makes."""
        return self.folder.leftovers(self.finish.keys)

    def is_current(self, task: Task) -> bool:
        return self.folder.is_current(task.key, task.fingerprint)

    @cached_property
    def outdated(self) -> list[Task]:
        tasks = [task for task in self.tasks if not self.is_current(task)]
        return [*tasks, self.finish] if self.leftovers and self.finish not in tasks else tasks
