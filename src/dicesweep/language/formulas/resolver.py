"""Works out what each name in a formula stands for, and refuses what the results could not answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Protocol

from dicesweep.common.errors import quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.formulas.terms import NO_DICE, Across, Metric, Setting, Statistic, UnderBaseline, Value, is_test
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.language.rules.outputs import Output

# Each with the fewest and the most arguments, and an example.
_FUNCTIONS = {
    "min": (2, 100, "min(a, b)"),
    "max": (2, 100, "max(a, b)"),
    "abs": (1, 1, "abs(a - b)"),
    "sqrt": (1, 1, "sqrt(damage)"),
    "floor": (1, 1, "floor(hp / damage)"),
    "ceil": (1, 1, "ceil(hp / damage)"),
    "round": (1, 1, "round(damage)"),
    "mean": (1, 1, "mean(damage)"),
    "median": (1, 1, "median(damage)"),
    "percentile": (2, 2, "percentile(damage, 90)"),
    "mode": (1, 1, "mode(damage)"),
    "sd": (1, 1, "sd(damage)"),
    "chance": (1, 1, "chance(damage >= 20)"),
    "baseline": (1, 1, "baseline(damage)"),
    "delta": (1, 1, "delta(damage)"),
}
# Those that look across cells, each with an example.
_ACROSS = {
    "average": "average(win over foe)",
    "sum": "sum(damage over level)",
    "min": "min(win over class, foe)",
    "max": "max(win over class, foe)",
    "any": "any(win > 50% over foe)",
    "all": "all(win > 30% over foe)",
    "previous": "previous(success over dice)",
}

FUNCTION_NAMES = frozenset(_FUNCTIONS | _ACROSS)
_WORDS_ONLY = 'a word can only be compared with an axis, a constant or a field, as in class == "Rogue".'


class RulesOfStudy(Protocol):
    """Answers for the parts of a formula that mean what they do in a rule, and use no result."""

    constants: set[str]
    sheets: set[str]

    def is_word_or_row(self, part: tree.Expression) -> bool: ...

    def resolved(self, part: tree.Expression) -> tree.Node: ...


class FormulaScope:
    """What a study's formulas can name, by lower-case name. A result hides an axis or a constant of the same name."""

    def __init__(
        self,
        outputs: Sequence[Output],
        settings: Mapping[str, str],
        unseen: Mapping[str, str],
        axes: Mapping[str, Sequence[str]],
        has_baseline: bool,
        rules: RulesOfStudy,
    ) -> None:
        self.rules = rules
        self.axes = axes  # to the columns that go over their values together
        self.outputs = {lower(output.name): output for output in outputs}
        self.settings = settings  # to their proper spelling
        self.unseen = dict(unseen)  # to why they cannot be used
        self.has_baseline = has_baseline

    def resolved(self, formula: tree.Expression) -> tree.Expression:
        return replace(formula, root=_FormulaResolver(self, formula).resolve(formula.root))

    def is_chance(self, node: tree.Node) -> bool:
        """Whether a resolved formula is sure to be a chance, and so is shown as a percentage."""
        match node:
            case Metric() | Across():
                return node.is_chance
            case Statistic():
                return node.function == "chance"
            case UnderBaseline():
                return self.is_chance(node.operand)
            case tree.Call(function="min" | "max"):
                return all(map(self.is_chance, node.arguments))
            case tree.Conditional():
                return self.is_chance(node.yes) and self.is_chance(node.no)
            case tree.Arithmetic(first=tree.Quantity(value=1), rest=(tree.Operation(symbol="-", operand=other),)):
                return self.is_chance(other)
            case tree.Arithmetic():
                terms, symbols = [node.first, *(link.operand for link in node.rest)], {x.symbol for x in node.rest}
                return (
                    all(map(self.is_chance, terms))
                    if symbols == {"*"}
                    else symbols == {"+"} and self._are_distinct_bands(terms)
                )
        return False

    def may_be_test(self, node: tree.Node) -> bool:
        """A test may have been given a name in `derive`, and a setting may be a switch."""
        if isinstance(node, Metric):
            return self.outputs[lower(node.name)].derived and not node.is_chance
        return is_test(node) or isinstance(node, Setting)

    def check_percentages(self, formula: tree.Expression, compared: Sequence[tree.Node]) -> None:
        """Refuses `success >= 90`, which would quietly never hold."""
        if any(map(self.is_chance, compared)):
            for node in compared:
                if isinstance(node, tree.Quantity) and node.value > 1 and not node.is_percent:
                    raise formula.error(
                        f"a chance is at most 1. For a percentage, write {float(node.value):g}%.", node.at
                    )

    def _are_distinct_bands(self, terms: Collection[tree.Node]) -> bool:
        """Chances add up to a chance only within one set, as an ending and an outcome may both happen."""
        outputs = {self.outputs[lower(term.name)] for term in terms if isinstance(term, Metric)}
        sets = {output.one_of for output in outputs}
        return len(outputs) == len(terms) and len(sets) == 1 and "" not in sets


class _FormulaResolver:
    def __init__(self, scope: FormulaScope, formula: tree.Expression, tested: list[str] | None = None) -> None:
        self.scope, self.formula = scope, formula
        self.tested = tested  # within `chance`: the variables that its test names

    def resolve(self, node: tree.Node) -> tree.Node:
        match node:
            case tree.Number():
                return tree.Quantity(Fraction(node.value), at=node.at)
            case tree.Quantity():
                return node
            case tree.Word():
                raise self.formula.error(_WORDS_ONLY, node.at)
            case _ if self._is_from_the_rules(node) or self._compares_words(node):
                return self._by_the_rules(node)
            case tree.Name():
                return self._name(node.name, node.at)
            case tree.Dotted(owner=tree.Name(name=owner)):
                return self._name(f"{owner}.{node.word}", node.at)
            case tree.Call():
                return self._call(node)
            case tree.Arithmetic() | tree.Comparison():
                resolved = node.with_operands([self.resolve(operand) for operand in node.operands])
                if isinstance(resolved, tree.Comparison):
                    self.scope.check_percentages(self.formula, resolved.operands)
                return resolved
            case tree.Logic():
                return replace(node, operands=tuple(map(self.resolve, node.operands)))
            case tree.Not():
                return replace(node, operand=self.resolve(node.operand))
            case tree.Conditional():
                return tree.Conditional(*map(self.resolve, (node.condition, node.yes, node.no)))
            case tree.Given():
                raise self.formula.error(
                    "`given` ends a measure. Name that in `measure`, and use its name here.", node.at
                )
        raise self.formula.error(NO_DICE, node.at)

    def _is_from_the_rules(self, node: tree.Node) -> bool:
        """Whether it is a constant, a row of a sheet, or a field of either."""
        match node:
            case tree.Name():
                return node.name in self.scope.rules.constants and node.name not in self.scope.outputs
            case tree.Call():
                return node.function in self.scope.rules.sheets and node.function not in FUNCTION_NAMES
            case tree.Dotted():
                return self._is_from_the_rules(node.owner)
        return False

    def _compares_words(self, node: tree.Node) -> bool:
        if not isinstance(node, tree.Comparison):
            return False
        ways = [way for operand in node.operands for way in tree.ways_of(operand)]
        return any(isinstance(way, tree.Word) for way in ways) or any(map(self._is_word_or_row, ways))

    def _is_word_or_row(self, node: tree.Node) -> bool:
        owner = node.owner if isinstance(node, tree.Dotted) else node
        is_axis = isinstance(owner, tree.Name) and owner.name in self.scope.axes.keys() - self.scope.outputs.keys()
        is_number = lower(self.formula.text_of(node)) in self.scope.settings
        if self._is_from_the_rules(node) or (is_axis and not is_number):
            return self.scope.rules.is_word_or_row(replace(self.formula, root=node))
        return False

    def _by_the_rules(self, node: tree.Node) -> tree.Node:
        for part in node.walk():
            if isinstance(part, tree.Name) and part.name in self.scope.outputs:
                problem = "is a result, so it can neither be compared with a word nor pick one, or a row."
                raise self.formula.error(f"{quote(part.name)} {problem}", part.at)
        return self.scope.rules.resolved(replace(self.formula, root=node))

    def _name(self, name: str, at: int) -> tree.Node:
        scope = self.scope
        if output := scope.outputs.get(name):
            if output.is_variable and self.tested is not None:
                self.tested.append(output.name)
                return Value()
            if output.members:
                raise self.formula.error(f"{quote(name)} is two measures together. Use either by its own name.", at)
            if not output.is_metric:
                raise self.formula.error(
                    f"{quote(name)} has no mean. Ask for median({name}) or chance({name} <= 3).", at
                )
            return Metric(output.name, output.is_chance)
        if name in scope.settings:
            return Setting(scope.settings[name])
        if name in scope.unseen:
            raise self.formula.error(scope.unseen[name], at)
        if name in TRUTHS:
            return tree.Quantity(Fraction(TRUTHS[name]))
        raise self.formula.error(unknown("name", name, [*scope.outputs, *scope.settings, *scope.rules.constants]), at)

    def _call(self, call: tree.Call) -> tree.Node:
        if call.function not in (known := _FUNCTIONS | _ACROSS):
            raise self.formula.error(unknown("function", call.function, known), call.at)
        of_the_cell = _FormulaResolver(self.scope, self.formula)  # in which a variable is its mean again
        if call.function not in _FUNCTIONS or any(isinstance(argument, tree.Over) for argument in call.arguments):
            return of_the_cell._across(call)
        fewest, most, example = _FUNCTIONS[call.function]
        if not fewest <= len(call.arguments) <= most:
            other = f", or {_ACROSS[call.function]}" if call.function in _ACROSS else ""
            raise self.formula.error(f"`{call.function}` is written like {example}{other}.", call.at)
        match call.function:
            case "min" | "max" | "abs" | "sqrt" | "floor" | "ceil" | "round":
                return replace(call, arguments=tuple(map(self.resolve, call.arguments)))
            case "mean":
                return of_the_cell.resolve(call.arguments[0])
            case "baseline" | "delta":
                return of_the_cell._against_baseline(call)
            case "chance":
                return self._chance(call)
            case "median":
                return Statistic("percentile", self._variable(call), tree.Quantity(Fraction(50)))
            case "percentile":
                return Statistic("percentile", self._variable(call), of_the_cell._percentage(call.arguments[1]))
        return Statistic(call.function, self._variable(call))

    def _across(self, call: tree.Call) -> tree.Node:
        function = call.function
        if function not in _ACROSS:
            fix = "Write `average`." if function == "mean" else f"Those that do are {', '.join(_ACROSS)}."
            raise self.formula.error(f"`{function}` looks at one cell, so it takes no `over`. {fix}", call.at)
        match call.arguments:
            case (tree.Over() as first, *others) if all(isinstance(other, tree.Name) for other in others):
                named = [(first.axis, first.at), *((x.name, x.at) for x in others if isinstance(x, tree.Name))]
            case _:
                raise self.formula.error(f"`{function}` is written like {_ACROSS[function]}.", call.at)
        if function == "previous" and others:
            raise self.formula.error(f"`previous` goes along one axis, as in {_ACROSS[function]}.", others[0].at)
        for name, at in named:
            if name not in self.scope.axes:
                raise self.formula.error(unknown("axis", name, self.scope.axes), at)
        axes = tuple(dict.fromkeys(column for name, _ in named for column in self.scope.axes[name]))
        operand = self.resolve(first.operand)
        if function in ("any", "all") and not self.scope.may_be_test(operand):
            raise self.formula.error(f"`{function}` takes a test, as in {_ACROSS[function]}.", call.at)
        is_share = function == "average" and is_test(operand)  # of the cells that pass
        is_chance = is_share or (function != "sum" and self.scope.is_chance(operand))
        return Across(function, operand, axes, is_chance)

    def _against_baseline(self, call: tree.Call) -> tree.Node:
        if not self.scope.has_baseline:
            raise self.formula.error(f"`{call.function}` needs the study to have a `baseline`.", call.at)
        inner_calls = (node for node in call.arguments[0].walk() if isinstance(node, tree.Call))
        if any(inner.function in ("baseline", "delta") for inner in inner_calls):
            raise self.formula.error(
                "the baseline has no baseline of its own. Use `baseline` or `delta` once.", call.at
            )
        own = self.resolve(call.arguments[0])
        if call.function == "baseline":
            return UnderBaseline(own)
        return tree.Arithmetic(own, (tree.Operation("-", UnderBaseline(own)),))

    def _variable(self, call: tree.Call) -> str:
        named = call.arguments[0]
        output = self.scope.outputs.get(named.name) if isinstance(named, tree.Name) else None
        if output and output.is_variable:
            return output.name
        if not output and isinstance(named, tree.Name):
            self.resolve(named)  # an unknown name has a message of its own
        raise self.formula.error(f"`{call.function}` takes the name of a variable. {self._variables()}", named.at)

    def _variables(self) -> str:
        names = [output.name for output in self.scope.outputs.values() if output.is_variable]
        return f"Choose from: {', '.join(names[:20])}." if names else "This study has none."

    def _percentage(self, typed: tree.Node) -> tree.Node:
        if not isinstance(node := self.resolve(typed), tree.Quantity):
            return node
        percentage = node.value * (100 if node.is_percent else 1)
        if percentage > 100:
            raise self.formula.error("a percentile runs from 0 to 100.", node.at)
        if 0 < percentage < 1 and not node.is_percent:
            fixes = f"{float(percentage * 100):g}, or {float(percentage):g}% if that is meant"
            raise self.formula.error(f"a percentile runs from 0 to 100. Write {fixes}.", node.at)
        return tree.Quantity(percentage)

    def _chance(self, call: tree.Call) -> tree.Node:
        tested: list[str] = []
        test = _FormulaResolver(self.scope, self.formula, tested).resolve(call.arguments[0])
        if isinstance(test, Metric) and test.is_chance:
            return test
        if not tested:
            raise self.formula.error(f"`chance` tests a variable, as in chance(x >= 20). {self._variables()}", call.at)
        if len(set(tested)) > 1:
            problem = "`chance` tests one variable: the tables do not say how two go together. Write it in `measure`."
            raise self.formula.error(problem, call.at)
        for node in _outside_statistics(test):
            if isinstance(node, Metric) and not self.scope.outputs[lower(node.name)].derived and node.is_chance:
                problem = f"the tables do not say how {node.name} and {tested[0]} go together. Write this in `measure`."
                raise self.formula.error(problem, call.at)
        return Statistic("chance", tested[0], test)


def _outside_statistics(node: tree.Node) -> list[tree.Node]:
    if isinstance(node, Statistic | UnderBaseline | Across):
        return []
    return [node, *(inner for child in node.children() for inner in _outside_statistics(child))]
