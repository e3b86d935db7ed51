"""A validated config: what to compute, and what to draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dicesweep.common.errors import Doubt
from dicesweep.common.writing import sentence_case
from dicesweep.config.grid.grid import LABEL, Axis, Block, Grid
from dicesweep.config.grid.numbers import ConstantValues
from dicesweep.config.grid.profile import typed_value
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.source.place import Place
from dicesweep.config.study.answers import EXPECTED, FOUND, Derived, Expectation, Find, nodes_of
from dicesweep.config.study.plot import Plot
from dicesweep.language import tree
from dicesweep.language.rules.outputs import Output
from dicesweep.language.rules.written import WrittenRules
from dicesweep.models.base import Model

POLICY = "policy"  # the table
JOINT = "joint"  # the table, and its column that names each pair
JOINT_COLUMNS = (JOINT, "first_value", "second_value", "exact", "fraction", "observed", "simulated")


@dataclass(frozen=True)
class Recipe:
    """All that decides a cell's numbers, apart from the cell itself."""

    model_name: str
    model: Model = field(repr=False)
    outputs: tuple[Output, ...]
    baseline: Mapping[str, Axis] = field(repr=False)  # one value each
    trials: int
    seed: int
    solve: bool
    fractions: bool
    checked: bool = field(default=False, repr=False)  # every cell has passed the model's checks
    keeps_baseline: bool = False  # a formula needs more of the baseline than its exact means

    @property
    def metrics(self) -> list[Output]:
        return [output for output in self.outputs if output.is_metric]

    @property
    def variables(self) -> list[Output]:
        return [output for output in self.outputs if output.is_variable]

    @property
    def joints(self) -> list[Output]:
        return [output for output in self.outputs if output.members]


class SheetExtract(NamedTuple):
    """The cells of a sheet that a study uses, as they were typed. Any other cell of these rows is left empty."""

    name: str
    key: tuple[str, ...]
    fields: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # the first few, each with its key and then its fields
    total: int


@dataclass(frozen=True)
class Study:
    name: str
    place: Place
    recipe: Recipe
    grid: Grid
    title: str
    notes: str
    split_by: tuple[str, ...] | None
    plots: tuple[Plot, ...] | None  # None: choose them
    baseline_label: str = ""  # where the baseline is a labelled grid
    remarks: tuple[str, ...] = ()  # routine notes on how it was read, which only `check` prints
    warnings: tuple[Doubt, ...] = ()
    derived: tuple[Derived, ...] = ()
    finds: tuple[Find, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    policy: bool = False
    samples: int = 0  # how many games the report shows
    formulas: tuple[tree.Expression, ...] = ()  # as they were typed
    formula_constants: Mapping[str, ConstantValues] = field(default_factory=dict)  # by the name of each `Constant`
    where: tree.Expression | None = None
    sheet_extracts: tuple[SheetExtract, ...] = field(default=(), compare=False)  # for the report
    written: WrittenRules = field(default_factory=WrittenRules)  # the model's; a built-in game is given none of it

    @property
    def outputs(self) -> list[Output]:
        """All that the tables hold, in the order of their rows: the model's outputs, then the derived ones."""
        return [*self.recipe.outputs, *(entry.output for entry in self.derived)]

    @property
    def metrics(self) -> list[Output]:
        return [output for output in self.outputs if output.is_metric]

    @property
    def tests(self) -> list[tree.Expression]:
        """Its `where`, and those of its sheets."""
        of_sheets = (sheet.where for sheet in self.written.sheets if isinstance(sheet, TypedSheet))
        return [test for test in (self.where, *of_sheets) if test]

    @property
    def derived_entries(self) -> list[tree.Entry]:
        return [(entry.output.name, entry.formula) for entry in self.derived]

    @property
    def tables(self) -> tuple[str, ...]:
        optional = {FOUND: self.finds, EXPECTED: self.expectations, JOINT: self.recipe.joints, POLICY: self.policy}
        return ("summary", "distribution", *(table for table, is_asked_for in optional.items() if is_asked_for))

    @property
    def formula_nodes(self) -> list[tree.Node]:
        """Every part of every formula in `derive`, `find` and `expect`."""
        return nodes_of(self.derived, [*self.finds, *self.expectations])

    def same_along(self, metric: str) -> tuple[str, ...]:
        """Gives the axes along which a metric cannot vary, as `average(win over foe)` cannot along `foe`."""
        return next((entry.same_along for entry in self.derived if entry.output.name == metric), ())

    @property
    def located_warnings(self) -> list[str]:
        """Each warning after its file, line and study."""
        return [self.place.locate(doubt) for doubt in self.warnings]

    @property
    def heading(self) -> str:
        return self.title or sentence_case(self.name.replace("_", " ").strip() or self.name)

    def as_config(self) -> dict[str, Any]:
        """The study as it could be typed, with its defaults filled in. Plots and the split change no table."""
        recipe = self.recipe
        grids = [_as_typed(block, recipe.model) for block in self.grid.blocks]
        baseline = {name: _typed_baseline(axis) for name, axis in recipe.baseline.items() if axis.shown[0] is not None}
        sections = self.written.as_typed() | {"where": str(self.where or "")}
        derive = {name: str(formula) for name, formula in self.derived_entries}
        answers = {"derive": derive, "find": {find.name: find.as_typed() for find in self.finds}}
        optional = {"title": self.title, "notes": self.notes, "baseline": baseline, **sections, **answers}
        optional |= {"expect": {one.name: str(one.test) for one in self.expectations}, "policy": self.policy}
        return {
            "model": recipe.model_name,
            "grid": grids if len(grids) > 1 else grids[0],
            **{key: value for key, value in optional.items() if value},
            "outputs": [output.name for output in recipe.outputs],
            "trials": recipe.trials,
            "solve": recipe.solve,
            "fractions": recipe.fractions,
        }


@dataclass(frozen=True)
class Config:
    output: str
    formats: tuple[str, ...]
    studies: tuple[Study, ...]
    title: str = ""
    notes: str = ""


def _typed_baseline(axis: Axis) -> Any:
    return axis.shown[0] if axis.holds_profiles else typed_value(axis.values[0])


def _as_typed(block: Block, model: Model) -> dict[str, Any]:
    grid: dict[str, Any] = {}
    given = block.settings
    for name, axis in block.axes.items():
        if isinstance(axis.shown, range):
            grid[name] = f"{axis.shown[0]}..{axis.shown[-1]} step {axis.shown.step}"
        elif axis.holds_profiles or (axis.labelled and name != LABEL):
            grid[name] = dict(zip(axis.shown, map(typed_value, axis.values), strict=True))
        else:
            grid[name] = [str(shown) if isinstance(shown, float) else shown for shown in axis.shown]
    for parameter in model.parameters:
        if parameter.name not in given and not (parameter.follows and parameter.follows.parameter in given):
            default, shown = parameter.default_value, parameter.default_shown
            grid[parameter.name] = {shown: default} if isinstance(default, tuple) else shown
    return grid
