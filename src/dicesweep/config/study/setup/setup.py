"""Reads all that a study's numbers come from: its rules, constants, sheets and cells, and the model made of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dicesweep.common.errors import ConfigError
from dicesweep.common.text import keyword, lower
from dicesweep.config.grid.cell_values import CellValues
from dicesweep.config.grid.faulty_profile import name_faulty_profiles
from dicesweep.config.grid.grid import LABEL, Axis, Block
from dicesweep.config.grid.own_values import OwnValue
from dicesweep.config.grid.read_baseline import read_baseline
from dicesweep.config.grid.read_grid import GridReader
from dicesweep.config.grid.read_profiles import fields_in
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.read_sheets import SheetReader
from dicesweep.config.source.document import as_list, line_of
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.study.setup.read_sections import read_sections
from dicesweep.config.study.setup.read_teams import read_teams
from dicesweep.language import tree
from dicesweep.language.rules.rulebook import Rulebook
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.syntax.parser import check_name, parse
from dicesweep.models import model_class
from dicesweep.models.base import Model
from dicesweep.models.cells import values_by_axis
from dicesweep.models.kinds import Typed, scalar


class Setup:
    """Making it reads the rules and the grid. If they have no problem, `finish` goes on to the model."""

    def __init__(
        self,
        entries: Mapping[str, Typed],
        model: str,
        formulas: Sequence[tree.Expression],
        spreadsheets: Spreadsheets,
        problems: Problems,
    ) -> None:
        self.entries, self.model_type, self.problems = entries, model_class(model), problems
        grids = [grid for grid in as_list(entries.get("grid", {})) if isinstance(grid, dict)]
        constants = problems.entries(entries.get("constants", {}), "name")
        self.own_value = OwnValue({keyword(name) for named in (*grids, constants) for name in named})
        replaced = set.intersection(*(set(map(keyword, grid)) for grid in grids)) if grids else set()
        read = self._constants({name: typed for name, typed in constants.items() if keyword(name) not in replaced})
        written = replace(read_sections(entries, model, problems), constants=tuple(read))
        self.where = self._where()
        others = [*formulas, *filter(None, [self.where])]
        expected = {field for _, field in fields_in([*written.expressions, *others])}
        expected |= {parameter.name for parameter in self.model_type.parameters}
        sheet_reader, before = SheetReader(spreadsheets, expected, self.own_value.names, problems), len(problems)
        self.sheets = sheet_reader.sheets(entries.get("sheets", {}))
        if "teams" in entries and "teams" in self.model_type.sections and len(problems) == before:
            teams = read_teams(entries["teams"], self.sheets, self.own_value.names, problems)
            written = replace(written, teams=tuple(teams))
        self.grid_reader = GridReader(self.model_type, written, others, self.sheets, sheet_reader, problems)
        # A sheet that could not be read would only get its axes blamed too.
        self.blocks = self.grid_reader.read(entries.get("grid", {})) if len(problems) == before else []
        self.written = replace(written, sheets=(*self.sheets.values(), *self.grid_reader.profiles.sheets.values()))
        self.baseline: dict[str, Axis] = {}
        self.baseline_label = ""
        self._cell_values: CellValues | None = None

    def _constants(self, typed: Mapping[str, Typed]) -> Iterator[tree.Entry]:
        for name, value in typed.items():
            with self.problems.at(value, name, key=name):
                check_name(name)
                if self.model_type.parameter(keyword(name)):
                    raise ConfigError(f"this is a parameter, so it goes under `grid`, as in `grid: {{{name}: ...}}`.")
                if not isinstance(value, str) or re.fullmatch(r"[-0-9.% ]+\.\.[^{}]*", value):
                    raise ConfigError("a constant is one value. Several go under `grid`, and a table under `define`.")
                yield str(name), self.own_value.read_constant(value)

    def _where(self) -> tree.Expression | None:
        if (typed := self.entries.get("where")) is not None:
            with self.problems.at(typed, key="where"):
                if isinstance(typed, dict | list):
                    raise ConfigError('this is one test, such as `where: level <= 5 or class == "Wizard"`.')
                return parse(scalar(typed), line_of(typed))
        return None

    @property
    def cell_values(self) -> CellValues:
        """It is made only for a study whose `where` or formulas need it."""
        if not self._cell_values:
            under_baseline = [block.under(self.baseline) for block in self.blocks if self.baseline]
            self._cell_values = CellValues(self.written, self.model_type, [*self.blocks, *under_baseline])
        return self._cell_values

    @property
    def book_of_cell_values(self) -> Rulebook | None:
        return self._cell_values.book if self._cell_values else None

    def finish(self) -> Model:
        """Reads the baseline, drops the cells that fail `where`, and makes the model."""
        constants = [name for name, _ in self.written.constants]
        typed = self.entries.get("baseline", {})
        self.baseline, self.baseline_label = read_baseline(
            typed, self.model_type, self.blocks, constants, self.own_value, self.problems
        )
        if self.where:
            self.blocks = self._kept(self.where)
        if self.model_type.is_built_in():
            return self.model_type(WrittenRules(), {})
        self._give_labels()
        values = values_by_axis(block.settings for block in [*self.blocks, Block(self.baseline)])
        try:
            return self.model_type(self.written, values)
        except ConfigError as error:
            name_faulty_profiles(error, self.blocks, lambda fewer: self.model_type(self.written, {**values, **fewer}))
            raise

    def _kept(self, where: tree.Expression) -> list[Block]:
        passing = [(block, self.cell_values.passing(where, block)) for block in self.blocks]
        if not any(kept.any() for _, kept in passing):
            raise ConfigError(f"no cell passes `where: {where}`, so there is nothing to compute.", where.line)
        return [block.keeping(kept) for block, kept in passing if kept.any()]

    def _give_labels(self) -> None:
        """Only where the rules may set one beside a word, as cells that differ in a label cannot share their work."""
        if not self.grid_reader.has_words:
            return
        named = {name for rule in self.written.expressions for name in rule.names}
        axes = (pair for block in self.blocks for pair in block.axes.items())
        labelled = {name for name, axis in axes if name != LABEL and axis.has_own_labels and lower(name) in named}

        def giving(axes: Mapping[str, Axis]) -> dict[str, Axis]:
            return {name: replace(axis, gives_labels=name in labelled) for name, axis in axes.items()}

        self.blocks = [Block(giving(block.axes), block.kept) for block in self.blocks]
        self.baseline = giving(self.baseline)
