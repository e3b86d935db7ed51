"""Reads a study's `grid` into blocks."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.common.text import keyword
from dicesweep.config.grid.axes import axis_of_column, kind_of_axis, read_axis
from dicesweep.config.grid.grid import LABEL, Axis, Block
from dicesweep.config.grid.read_profiles import ProfileReader, fields_in, joined
from dicesweep.config.problems import Problems
from dicesweep.config.sheets.read_sheets import SheetReader
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.source.document import as_list, line_of
from dicesweep.config.source.tables.cells import field_name
from dicesweep.config.source.tables.files import names_a_spreadsheet
from dicesweep.language import tree
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.syntax.parser import check_name
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed, scalar

RESULT_COLUMNS = (
    "metric", "exact", "exact_sd", "fraction", "simulated", "sd", "ci_low", "ci_high", "trials", "baseline", "delta",
    "variable", "value", "at_least", "at_most", "observed",
)  # fmt: skip
_COLUMN = re.compile(r"(\w+)\.([^\W\d][\w ]*)")

Drafted = dict[str, tuple[Axis | TypedSheet, Line | None]]  # one grid's axes, each with its line


@dataclass
class GridReader:
    """The study's rules decide which fields of its profiles become settings. `others` are its formulas and `where`."""

    model: type[Model]
    rules: WrittenRules
    others: Sequence[tree.Expression]
    sheets: Mapping[str, TypedSheet]
    sheet_reader: SheetReader
    problems: Problems

    def __post_init__(self) -> None:
        self.spellings = {LABEL: LABEL, "dice": "dice"}  # a user's own name keeps its first spelling
        self.profiles = ProfileReader(self.model, {}, self.problems)
        self.has_words = False  # whether the rules may come upon any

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
                if axis := self._axis(name, values, holds_profiles=key in profiled):
                    axes[name] = axis, line_of(values)
        return axes

    def _axis(self, name: str, values: Typed, holds_profiles: bool) -> Axis | TypedSheet | None:
        kind = kind_of_axis(name, self.model, self.sheet_reader.names)
        named = _COLUMN.fullmatch(keyword(values)) if isinstance(values, str) else None
        if not holds_profiles and not (named and named[1] in self.sheets):
            return read_axis(name, values, kind, self.problems)
        with self.problems.at(values, key=name):
            if holds_profiles or not named:
                return self._profiles(name, values)
            sheet, column = self.sheets[named[1]], field_name(named[2])
            if column not in sheet.columns:
                raise ConfigError(unknown(f"column of {sheet.name}", named[2], sheet.columns))
            return axis_of_column(sheet, column, kind)
        return None

    def _holds_profiles(self, key: str, values: Typed) -> bool:
        if keyword(key) == LABEL or self.model.parameter(keyword(key)):
            return False
        if not isinstance(values, dict):
            return names_a_spreadsheet(values) or (isinstance(values, str) and keyword(values) in self.sheets)
        profiles = [value for value in values.values() if isinstance(value, dict)]
        if any(self.model.parameter(field_name(name)) for profile in profiles for name in profile):
            return True
        # A misspelt `scoring` holds mappings too.
        return bool(profiles) and not get_close_matches(
            keyword(key), [p.name for p in self.model.parameters], cutoff=0.8
        )

    def _profiles(self, name: str, values: Typed) -> TypedSheet:
        if isinstance(values, dict):
            return self.sheet_reader.profiles(name, values)
        return self.sheets.get(keyword(scalar(values))) or self.sheet_reader.file_on_an_axis(name, scalar(values))

    def _with_profiles(self, grids: Sequence[Drafted]) -> list[Block]:
        parts: dict[str, list[TypedSheet]] = {}
        plain: dict[str, list[Axis]] = {}
        for name, (axis, _) in (pair for grid in grids for pair in grid.items()):
            if isinstance(axis, TypedSheet):
                parts.setdefault(name, []).append(axis)
            else:
                plain.setdefault(name, []).append(axis)
        for name in (name for name in parts if name in plain):
            self.problems.add(f"{name} holds profiles in one grid, so it must in all that have it.", plain[name][0])
        self.profiles = ProfileReader(self.model, {name: joined(name, parts[name]) for name in parts}, self.problems)
        rules = [*self.rules.expressions, *_dice_of(plain)]
        self.has_words = self.rules.has_words or bool(self.sheets) or any(tree.Word in r.node_types for r in rules)
        if not self.model.is_built_in():
            self.profiles.use_in_rules(rules, self.has_words)
        first_rows = dict.fromkeys(parts, 0)
        return [self._block(grid, first_rows) for grid in grids]

    def _block(self, grid: Drafted, first_rows: dict[str, int]) -> Block:
        """`first_rows` has, for each axis of profiles, how many of them the grids before this one took."""
        axes, setters = {}, dict[str, str]()
        for name, (axis, line) in grid.items():
            with self.problems.at():
                if isinstance(axis, Axis):
                    axes[name] = replace(axis, line=line)
                else:
                    rows = range(first_rows[name], first_rows[name] + len(axis.records))
                    first_rows[name] = rows.stop
                    if self.model.is_built_in():
                        self.profiles.refuse_strays(name, axis, (field for _, field in fields_in(self.others)))
                    axes[name] = self.profiles.axis(name, rows, line)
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
