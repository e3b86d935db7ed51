"""A resolved formula as a phrase: `max(damage over weapon)` is "the highest damage of any weapon"."""

import numpy as np

from dicesweep.common.writing import amount, estimate, listed, percent
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.words import name_in_words
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Across, Constant, Metric, Setting, Statistic, UnderBaseline, Value
from dicesweep.results.formulas.floats import is_plain_chance, snapped

_SYMBOLS = {"-": "−", "*": "×", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "%": "mod"}
_CALLS = {
    "abs": "the size of {}",
    "sqrt": "the square root of {}",
    "floor": "{} rounded down",
    "ceil": "{} rounded up",
    "round": "{} rounded",
    "min": "the least of {}",
    "max": "the greatest of {}",
}
_ACROSS = {
    "average": "the average {} over every {}",
    "sum": "the total {} over every {}",
    "min": "the lowest {} of any {}",
    "max": "the highest {} of any {}",
    "any": "{} for some {}",
    "all": "{} for every {}",
    "previous": "the {} of the {} before",
}


def formula_in_words(node: tree.Node, variable: str = "") -> str:
    """`variable` is the one that is tested, within `chance`."""

    def part(inner: tree.Node) -> str:
        text = formula_in_words(inner, variable)
        return f"({text})" if _needs_brackets(inner, within=node) else text

    match node:
        case tree.Quantity():
            digits = f"{float(100 * node.value):.15g}%" if node.is_percent else f"{float(node.value):,.15g}"
            return digits.replace("-", "−")
        case Constant() if "=" in node.name:
            return name_in_words(node.name.replace("==", "is").replace("!=", "is not"))
        case Metric() | Setting():
            name = name_in_words(node.name.replace(".", " "))
            return f"mean {name}" if name == variable else name
        case Value():
            return variable
        case Statistic():
            return _statistic(node)
        case UnderBaseline():
            return f"the baseline's {part(node.operand).removeprefix('the ')}"
        case Across():
            axes = "case" if LABEL in node.axes else listed([name_in_words(axis) for axis in node.axes])
            return _ACROSS[node.function].format(part(node.operand).removeprefix("the "), axes)
        case tree.Arithmetic() if _is_change(node):
            return f"the change in {part(node.first)}"
        case tree.Arithmetic(first=tree.Quantity(value=0), rest=(tree.Operation(symbol="-", operand=negated),)):
            return f"−{part(negated)}"
        case tree.Linked():
            links = (f" {_SYMBOLS.get(link.symbol, link.symbol)} {part(link.operand)}" for link in node.rest)
            return part(node.first) + "".join(links)
        case tree.Logic():
            return f" {node.word} ".join(map(part, node.operands))
        case tree.Not():
            return f"not {part(node.operand)}"
        case tree.Conditional():
            return f"{part(node.yes)} if {part(node.condition)}, else {part(node.no)}"
        case tree.Call():
            return _CALLS[node.function].format(listed(list(map(part, node.arguments))))
    raise TypeError(f"a formula cannot hold {node}")


def _needs_brackets(node: tree.Node, within: tree.Node) -> bool:
    match node:
        case tree.Arithmetic():
            return not _is_change(node) and not isinstance(within, tree.Comparison | tree.Conditional)
        case tree.Comparison():
            return not isinstance(within, tree.Logic | tree.Conditional)
    return isinstance(node, tree.Logic | tree.Conditional)


def _is_change(node: tree.Arithmetic) -> bool:
    """Whether it is what `delta` is resolved to."""
    return node.rest == (tree.Operation("-", UnderBaseline(node.first)),)


def _statistic(node: Statistic) -> str:
    variable = name_in_words(node.variable)
    if node.argument is None:
        return f"the likeliest {variable}" if node.function == "mode" else f"the standard deviation of {variable}"
    argument = formula_in_words(node.argument, variable)
    if node.function == "chance":
        return f"the chance that {argument}"
    return f"the median {variable}" if argument == "50" else f"percentile {argument} of {variable}"


def is_in_percent(node: tree.Node) -> bool:
    """Whether it is a chance or a percentage, or a sum or a difference of those."""
    match node:
        case tree.Quantity() | Constant():
            return node.is_percent
        case tree.Arithmetic():
            return node.rest[0].symbol in "+-" and any(map(is_in_percent, node.operands))
        case tree.Call(function="abs" | "min" | "max") | UnderBaseline() | Across() if not is_plain_chance(node):
            return any(map(is_in_percent, node.children()))
    return is_plain_chance(node)


def number_in_words(value: float, in_percent: bool, margin: float | None = None) -> str:
    """Words a formula's value. A simulated one has a `margin`: half the width of its 95% interval."""
    size = abs(value)
    if in_percent and margin and 0 < size < 1:
        text = estimate(size, margin, is_chance=True)
    elif in_percent:
        text = percent(size) if size <= 1 else f"{amount(100 * size)}%"
    else:
        text = estimate(float(snapped(np.array(size))), margin or 0, is_chance=False)
    return "−" * (value < 0) + text
