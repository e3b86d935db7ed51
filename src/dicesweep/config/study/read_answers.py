"""Reads a study's `derive`, `find` and `expect`: first as typed, and then in the light of its model and grid."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword, lower
from dicesweep.config import keys
from dicesweep.config.grid.grid import LABEL, Grid
from dicesweep.config.grid.numbers import setting_names
from dicesweep.config.grid.read_profiles import fields_in
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import line_of
from dicesweep.config.study.answers import (
    EXPECT_COLUMN,
    FIND_COLUMN,
    VERDICT_COLUMN,
    WAYS,
    Derived,
    Expectation,
    Find,
    named_tests,
)
from dicesweep.config.study.variation import Variation
from dicesweep.language import tree
from dicesweep.language.formulas.resolver import FormulaScope, RulesOfStudy
from dicesweep.language.formulas.terms import Across, Constant, Metric, Setting, is_constant, is_test, uses_results
from dicesweep.language.rules.outputs import Output, in_words
from dicesweep.language.syntax.parser import check_name, parse_formula
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed, scalar

_EXAMPLE = "`{vary: dc, closest: {success: 65%}}`"


def _formula(typed: Typed) -> tree.Expression:
    return parse_formula(scalar(typed), line_of(typed))


class Questions(NamedTuple):
    derived: tuple[Derived, ...]
    finds: tuple[Find, ...]
    expectations: tuple[Expectation, ...]


class AnswerReader:
    """Formulas are parsed before the grid is read, as they decide which fields of its profiles matter."""

    def __init__(self, entries: Mapping[str, Typed], problems: Problems) -> None:
        self.problems = problems
        self.derive: dict[str, tree.Expression] = {}
        self.find: list[tuple[Find, Typed]] = []  # each with its `vary`
        for name, typed in problems.entries(entries.get("derive", {}), "name").items():
            with problems.at(typed, name, key=name):
                check_name(name)
                self.derive[str(name)] = _formula(typed)
        for name, typed in problems.entries(entries.get("find", {}), "name").items():
            with problems.at(typed, name, key=name):
                self._read_find(scalar(name), typed)
        self.expect: dict[str, tree.Expression] = {}
        for name, typed in problems.entries(entries.get("expect", {}), "name").items():
            with problems.at(typed, name, key=name):
                self.expect[str(scalar(name))] = _formula(typed)

    def _read_find(self, name: str, typed: Typed) -> None:
        before = len(self.problems)
        entries = self.problems.entries(typed, "key of a find", keys.FIND)
        if len(self.problems) > before:
            return
        ways = [way for way in WAYS if way in entries]
        if not entries.get("vary") or len(ways) != 1:
            raise ConfigError(f"a find takes `vary`, and one of {', '.join(WAYS)}, as in {_EXAMPLE}.")
        criterion, target = entries[ways[0]], None
        if ways == ["closest"]:
            if not isinstance(criterion, dict) or len(criterion) != 1:
                raise ConfigError(f"`closest` takes one metric and its target, as in {_EXAMPLE}.")
            ((criterion, aim),) = criterion.items()
            target = _formula(aim)
        self.find.append((Find(str(name), (), ways[0], _formula(criterion), target=target), entries["vary"]))

    @property
    def formulas(self) -> list[tree.Expression]:
        of_finds = (formula for find, _ in self.find for formula in find.formulas)
        return [*self.derive.values(), *of_finds, *self.expect.values()]

    def resolved(self, model: Model, grid: Grid, baseline: Collection[str], rules: RulesOfStudy) -> Questions:
        axes = {lower(name): _with_what_labels_settle([name], grid) for name in grid.columns}
        scope = FormulaScope(model.outputs, *self._settings(model, grid), axes, bool(baseline), rules)
        variation = Variation(grid, model, baseline)
        derived, finds, expectations = [], [], []
        for name, typed in self.derive.items():
            output = Output(name, "figure", in_words(name), derived=True)
            with self.problems.at(typed, key=name):
                if lower(name) in scope.outputs or any(lower(name) == lower(axis) for axis in grid.columns):
                    raise ConfigError(f"the name {quote(name)} is already taken. Choose another.")
                formula = scope.resolved(typed)
                output = output._replace(kind="chance") if scope.is_chance(formula.root) else output
                if any(isinstance(node, Across) for node in formula.root.walk()):
                    _check_size(grid, "a formula with `over`")
                variation.derived[name] = variation.of(formula.root)
                derived.append(Derived(output, formula, variation.same_along(variation.derived[name])))
            scope.outputs.setdefault(lower(name), output)  # even after a fault, so that later entries add no false one
        for find, vary in self.find:
            with self.problems.at(vary, key=find.name):
                own = self._resolved_find(find, vary, scope, grid)
                varies = variation.of_groups((formula.root for formula in own.formulas), own.vary)
                finds.append(replace(own, same_along=variation.same_along({*varies, *own.vary})))
        numbers = {entry.output.name for entry in derived} - (tests := named_tests(derived)).keys()
        for name, typed in self.expect.items():
            with self.problems.at(typed, key=name):
                _check_table(grid, "verdicts", (EXPECT_COLUMN, VERDICT_COLUMN), "an expectation")
                test = scope.resolved(typed)
                if not scope.may_be_test(test.root) or (isinstance(test.root, Metric) and test.root.name in numbers):
                    raise ConfigError(f"an expectation is a test, such as `{test} >= ...`.")
                varies = variation.of(test.root)
                quantity = min(_compared_quantities(test.root, tests), key=_is_made_of_constants, default=None)
                quantity = quantity if quantity and variation.of(quantity) <= varies else None
                expectations.append(Expectation(name, test, variation.same_along(varies), quantity))
        return Questions(tuple(derived), tuple(finds), tuple(expectations))

    def _settings(self, model: Model, grid: Grid) -> tuple[dict[str, str], dict[str, str]]:
        if not self.formulas:
            return {}, {}
        numbers, unseen = setting_names(grid, model)
        axes = {lower(name): name for name, column in grid.columns.items() if column.holds_profiles}
        for owner, field in fields_in(self.formulas):
            if owner in axes and f"{owner}.{field}" not in unseen:  # `UsedFields` has seen that it exists
                numbers.setdefault(f"{owner}.{field}", f"{axes[owner]}.{field}")
        for name, _ in model.written.let:
            unseen.setdefault(
                lower(name),
                f"a formula sees only results, not entries of `let`. Name {quote(name)} in `measure` too.",
            )
        not_results = [
            *((name, "part of the state") for name, _ in model.written.start),
            *((deck.heading, "a deck") for deck in model.written.decks),
            *((definition.name, "a definition") for definition in model.written.define),
        ]
        for name, what in not_results:
            fix = "Use it in `measure`, and name that measure here."
            unseen.setdefault(lower(name), f"{quote(name)} is {what}, and a formula sees only results. {fix}")
        for name in self.derive:
            unseen[lower(name)] = f"{quote(name)} is not derived yet: an entry sees only those above it."
        return numbers, unseen

    def _resolved_find(self, find: Find, vary: Typed, scope: FormulaScope, grid: Grid) -> Find:
        _check_table(grid, "finds", [FIND_COLUMN], "a find")
        names = _with_what_labels_settle(self.problems.names(vary, "axis", grid.columns), grid)
        criterion = scope.resolved(find.criterion)
        if find.is_by_test != is_test(criterion.root) and not (find.is_by_test and scope.may_be_test(criterion.root)):
            if find.is_by_test:
                raise ConfigError(f"`{find.way}` takes a test, such as `{criterion} >= ...`.")
            raise ConfigError(f"`{find.way}` takes a number. For the first or last that passes a test, use those.")
        target, is_chance = find.target and scope.resolved(find.target), scope.is_chance(criterion.root)
        if target and is_chance:
            scope.check_percentages(target, [criterion.root, target.root])
        return replace(find, vary=names, criterion=criterion, is_chance=is_chance, target=target)


def _check_table(grid: Grid, table: str, columns: Sequence[str], what: str) -> None:
    """Refuses a grid that cannot have the table which `what` adds."""
    for column in columns:
        if column in map(keyword, grid.columns):
            raise ConfigError(f"the table of {table} has a column `{column}`. Give that axis another name.")
    _check_size(grid, what)


def _check_size(grid: Grid, what: str) -> None:
    if (cells := grid.size_with_repeats) > limits.CELLS_COMPARED:
        raise ConfigError(f"{what} is limited to {limits.CELLS_COMPARED:,} cells, and this grid has {cells:,}.")


def _compared_quantities(node: tree.Node, tests: Mapping[str, tree.Node]) -> Iterator[tree.Node]:
    """Yields what a test compares, constants aside, in the order typed. `tests` has those that `derive` names."""
    match node:
        case tree.Comparison():
            yield from (operand for operand in node.operands if not is_constant(operand))
        case Metric() if node.name in tests:
            yield from _compared_quantities(tests[node.name], {})
        case _:
            parts = [node.yes, node.condition, node.no] if isinstance(node, tree.Conditional) else node.children()
            for part in parts:
                yield from _compared_quantities(part, tests)


def _is_made_of_constants(node: tree.Node) -> bool:
    """A constant that follows the axes is most likely a limit, as in `me.hp <= damage`."""
    settings = (part for part in node.walk() if isinstance(part, Setting))
    return not uses_results(node) and all(isinstance(part, Constant) for part in settings)


def _with_what_labels_settle(names: Sequence[str], grid: Grid) -> tuple[str, ...]:
    """To vary `label` is to choose among the grids, and so among the settings that make each what it is."""
    if LABEL not in names:
        return tuple(names)
    settled = [name for name in grid.varying if all(len(sources[name].levels) == 1 for sources in grid.sources)]
    return tuple(dict.fromkeys([*names, *settled]))
