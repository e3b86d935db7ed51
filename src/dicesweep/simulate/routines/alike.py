"""Finds neighbouring terms that do the same work on different numbers, so that NumPy can do it once, on a table.

A rule about a team is written out for each member: `hp1 > 0`, `hp2 > 0`, and so on. Such a run of terms is merged into
one, `T > 0`, where the table T has a row for each member and a column for each trial. A compiler's textbook calls this
superword-level parallelism.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from dicesweep.language import terms, tree
from dicesweep.language.functions import Function

FEWEST_ROWS = 4  # a call on a table costs as much as three on its rows
_MOST_ROWS = 512  # whose sum cannot overflow eight bytes
_LEAF = "leaf"


@dataclass(frozen=True)
class InRegister(tree.Node):
    """Stands in a merged term for something that has been translated already."""

    register: int


def _operands(node: tree.Node) -> Sequence[tree.Node]:
    """None for a leaf."""
    match node:
        case tree.Name() | tree.Number() | terms.Lookup():
            return ()
        case tree.Linked():
            return node.operands
    return node.children()


def _with_operands(node: tree.Node, operands: Sequence[tree.Node]) -> tree.Node:
    match node:
        case tree.Linked():
            return node.with_operands(operands)
        case tree.Logic():
            return replace(node, operands=tuple(operands))
        case terms.Apply():
            return replace(node, arguments=tuple(operands))
        case terms.Quoted():
            return replace(node, term=operands[0])
    return type(node)(*operands)


def _work_of(node: tree.Node) -> Hashable:
    """It is equal for terms that differ only in their leaves. It is None for one that rolls, divides or may miss."""
    own: Hashable
    match node:
        case tree.Name() | tree.Number():
            return _LEAF
        case terms.Lookup(key, rows, terms.EVERY_ROW_IS_THERE) if _work_of(key) == _LEAF:
            return _LEAF if all(isinstance(row.term, tree.Name | tree.Number) for row in rows) else None
        case tree.Comparison(_, rest):
            own = tuple(link.symbol for link in rest)
        case tree.Arithmetic(_, rest) if all(link.symbol in "+-*" for link in rest):
            own = tuple((link.symbol, link.at) for link in rest)  # an overflow is reported at its own sign
        case tree.Logic(word) | terms.Apply(Function.MIN | Function.MAX | Function.ABS as word):
            own = word
        case terms.Quoted(_, source):
            own = source.text, source.line
        case tree.Not() | tree.Conditional():
            own = type(node).__name__
        case _:
            return None
    operands = tuple(map(_work_of, _operands(node)))
    return None if None in operands else (own, operands)


def runs_of(nodes: Sequence[tree.Node], is_in_a_table: Callable[[tree.Node], bool]) -> Iterator[range]:
    """Cut the terms into runs that are worth a table, and single ones. Leaves are, only if they are in one already."""
    if len(nodes) < FEWEST_ROWS:
        yield from (range(place, place + 1) for place in range(len(nodes)))
        return
    start = 0
    for work, alike in groupby(nodes, _work_of):
        run = list(alike)
        is_worth_it = len(run) >= FEWEST_ROWS and work and (work != _LEAF or all(map(is_in_a_table, run)))
        size, stop = _MOST_ROWS if is_worth_it else 1, start + len(run)
        yield from (range(first, min(stop, first + size)) for first in range(start, stop, size))
        start = stop


def merged(nodes: Sequence[tree.Node], table_of: Callable[[Sequence[tree.Node]], int]) -> tree.Node:
    """One term for a run. `table_of` translates the leaves that stand in one place, and gives their register."""
    if not _operands(nodes[0]):
        return InRegister(table_of(nodes))
    return _with_operands(nodes[0], [merged(own, table_of) for own in zip(*map(_operands, nodes), strict=True)])
