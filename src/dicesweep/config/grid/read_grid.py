"""Reads a study's `grid` into blocks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Doubt, Line, quote
from dicesweep.common.text import keyword
from dicesweep.config.grid.axes import kind_of_axis, read_axis
from dicesweep.config.grid.grid import LABEL, Axis, Block
from dicesweep.config.grid.read_profiles import ProfileReader, draft_of, fields_in
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import as_list, line_of
from dicesweep.config.source.spreadsheet import Draft, draft_of_table
from dicesweep.config.source.tables.cells import field_name
from dicesweep.config.source.tables.files import Spreadsheets, names_a_spreadsheet
from dicesweep.language import tree
from dicesweep.language.syntax.parser import check_name
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed, scalar

RESULT_COLUMNS = (
    "metric", "exact", "exact_sd", "fraction", "simulated", "sd", "ci_low", "ci_high", "trials", "baseline", "delta",
    "variable", "value", "at_least", "at_most", "observed",
)  # fmt: skip

Drafted = dict[str, tuple[Axis | Draft, Line | None]]  # one grid's axes, each with its line


@dataclass
class GridReader:
    """The study's `rules` and `formulas` decide which fields of its profiles are read."""

    model: type[Model]
    rules: Sequence[tree.Expression]
    formulas: Sequence[tree.Expression]
    spreadsheets: Spreadsheets
    problems: Problems

    def __post_init__(self) -> None:
        self.spellings = {LABEL: LABEL, "dice": "dice"}  # a user's own name keeps its first spelling
        self.remarks: list[str] = []
        self.warnings: list[Doubt] = []
        self.drafts: dict[str, list[Draft]] = {}  # of each axis that holds profiles, in every grid that has it

    def read(self, typed: Typed) -> list[Block]:
        if typed == []:
            self.problems.add("this list of grids is empty. Fill it, or leave `grid` out.", typed)
        blocks = self._with_profiles([self._axes(grid) for grid in as_list(typed)])
        if (cells := sum(block.size for block in blocks)) > limits.CELLS:
            count = f"{cells:,}" if cells < 10**18 else f"about 1e{math.log10(cells):.0f}"
            problem = f"this grid has {count} cells, past the limit of {limits.CELLS:,} a study. Shrink an axis."
            self.problems.add(problem, typed)
        return blocks

    def _axes(self, grid: Typed) -> Drafted:
        profiled = [key for key in grid if self._holds_profiles(key, grid[key])] if isinstance(grid, dict) else []
        known = [LABEL, *(p.name for p in self.model.parameters), *profiled] if self.model.is_built_in() else None
        axes: Drafted = {}
        for key, values in self.problems.entries(grid, "parameter" if known else "axis", known).items():
            is_own = not known or key in profiled
            name = self.spellings.setdefault(keyword(key), str(key)) if is_own else key
            with self.problems.at(key):
                if is_own:
                    _check_axis_name(name)
                if key in profiled:
                    with self.problems.at(values, key=name):
                        axes[name] = self._draft(values), line_of(values)
                elif axis := read_axis(name, values, kind_of_axis(name, self.model), self.problems):
                    axes[name] = axis, line_of(values)
        return axes

    def _holds_profiles(self, key: str, values: Typed) -> bool:
        if keyword(key) == LABEL or self.model.parameter(keyword(key)):
            return False
        if not isinstance(values, dict):
            return names_a_spreadsheet(values)
        profiles = [value for value in values.values() if isinstance(value, dict)]
        if any(self.model.parameter(field_name(name)) for profile in profiles for name in profile):
            return True
        # A misspelt `scoring` holds mappings too.
        return bool(profiles) and not get_close_matches(
            keyword(key), [p.name for p in self.model.parameters], cutoff=0.8
        )

    def _draft(self, values: Typed) -> Draft:
        if isinstance(values, dict):
            return draft_of(values, self.problems)
        expected = {name for _, name, _, _ in fields_in([*self.rules, *self.formulas])}
        expected |= {parameter.name for parameter in self.model.parameters}
        return draft_of_table(self.spreadsheets.table(scalar(values), expected=expected), line_of(values))

    def _with_profiles(self, grids: Sequence[Drafted]) -> list[Block]:
        drafts = self.drafts
        plain: dict[str, list[Axis]] = {}
        for name, (axis, _) in (pair for grid in grids for pair in grid.items()):
            if isinstance(axis, Draft):
                drafts.setdefault(name, []).append(axis)
            else:
                plain.setdefault(name, []).append(axis)
        for name in (name for name in drafts if name in plain):
            self.problems.add(f"{name} holds profiles in one grid, so it must in all that have it.", plain[name][0])
        reader = ProfileReader(self.model, drafts, [*plain, *drafts], self.problems)
        if drafts:
            reader.use_in_rules([*self.rules, *_dice_of(plain)])
            reader.use_in_formulas(self.formulas)
            self.remarks += reader.remarks()
            self.warnings += reader.warnings()
        return [self._block(grid, reader) for grid in grids]

    def _block(self, grid: Drafted, reader: ProfileReader) -> Block:
        axes, setters = {}, dict[str, str]()
        for name, (axis, line) in grid.items():
            with self.problems.at():
                axes[name] = reader.axis(name, axis, line) if isinstance(axis, Draft) else replace(axis, line=line)
                for setting in axes[name].settings(name):
                    if (other := setters.setdefault(setting, name)) != name:
                        raise ConfigError(f"`{setting}` is set twice, by {other} and by {name}. Remove one.", line)
        return Block(axes)


def _dice_of(axes: Mapping[str, Sequence[Axis]]) -> list[tree.Expression]:
    listed = (axis.values for some in axes.values() for axis in some if isinstance(axis.values, tuple))
    return [value for values in listed for value in values if isinstance(value, tree.Expression)]


def _check_axis_name(name: str) -> None:
    check_name(name)
    if keyword(name) in RESULT_COLUMNS:
        raise ConfigError(f"{quote(name)} is a column of the results, so no axis can have that name. Try my_{name}.")
