"""What a find asks, in words and not in code: "the last AC at which damage is above the baseline"."""

import re

from dicesweep.common.writing import listed
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.study.answers import Find
from dicesweep.config.words import Words, metric_title
from dicesweep.language import tree
from dicesweep.language.formulas.terms import Metric, UnderBaseline, is_test
from dicesweep.results.answers.formula_words import formula_in_words

_RELATIONS = {"==": "{}", "!=": "not {}", "<": "below {}", "<=": "{} or less", ">": "above {}", ">=": "at least {}"}
_PLURAL = re.compile(r"\b(dice|\w+[^\Wisu]s)\b", re.IGNORECASE)


def question(find: Find, words: Words) -> str:
    noun, sought = varied(find, words), criterion(find, words)
    if find.is_by_test:
        return f"the {find.way} {noun} at which {sought}"
    if find.target:
        return f"the {noun} that brings {sought} closest to {_bound(find.target.root, find.criterion.root, words)}"
    return f"the {noun} with the {find.way} {sought.removeprefix('the ')}"


def varied(find: Find, words: Words) -> str:
    """Names what the find varies, in the singular, as "the first attacks" is not English."""
    titles = {name: words.title(name) or "case" for name in ([LABEL] if LABEL in find.vary else find.vary)}
    counts = [name for name, title in titles.items() if words.grid.is_whole(name) and _PLURAL.search(title)]
    return listed([f"number of {title}" if name in counts else title for name, title in titles.items()])


def criterion(find: Find, words: Words) -> str:
    """Gives a clause for a test, and a noun for a number."""
    return (_clause if find.is_by_test else _noun)(find.criterion.root, words)


def _noun(node: tree.Node, words: Words) -> str:
    """A built-in game has titles for its results."""
    for metric in words.study.metrics:
        if isinstance(node, Metric) and metric.name == node.name and metric.help and not metric.derived:
            return f"the {metric_title(metric)}"
    return formula_in_words(node)


def _bound(node: tree.Node, compared: tree.Node, words: Words) -> str:
    return "the baseline" if node == UnderBaseline(compared) else _noun(node, words)


def _clause(node: tree.Node, words: Words) -> str:
    match node:
        case tree.Comparison() if [link.symbol for link in node.rest] == ["<=", "<="]:
            low, middle, high = (_noun(operand, words) for operand in node.operands)
            return f"{middle} is from {low} to {high}"
        case tree.Comparison():
            links = zip(node.operands, node.rest, strict=False)
            return " and ".join(_compared(left, link.symbol, link.operand, words) for left, link in links)
        case tree.Logic():
            clauses = (("({})" if isinstance(x, tree.Logic) else "{}").format(_clause(x, words)) for x in node.operands)
            return f" {node.word} ".join(clauses)
    return formula_in_words(node) + ("" if is_test(node) else " holds")


def _compared(left: tree.Node, symbol: str, right: tree.Node, words: Words) -> str:
    match left, right:
        case tree.Quantity(), _ if not isinstance(right, tree.Quantity):
            return _compared(right, tree.MIRRORED[symbol], left, words)
        case tree.Arithmetic(first=own, rest=(tree.Operation(symbol="-", operand=other),)), tree.Quantity(value=0):
            return _compared(own, symbol, other, words)  # which is what `delta(damage) > 0` comes to
    return f"{_noun(left, words)} is {_RELATIONS[symbol].format(_bound(right, left, words))}"
