"""Where one part of an expression stands, and so what it may see and do. `expressions` walks the parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Doubt
from dicesweep.language import tree
from dicesweep.language.functions import Choosing, Form
from dicesweep.language.resolve.definitions import Definition
from dicesweep.language.resolve.scope import Known, Resolved, Scope
from dicesweep.language.statements import Let
from dicesweep.language.values.shapes import Shape

UNKNOWN = Shape(rerollable=True)  # of something at fault: no function refuses it, so one slip gives one error
TOO_LARGE = "a rule is too large once its definitions and repeats are written out. Nest fewer of them."


class LetEntry(NamedTuple):
    name: str
    opponent: tree.Expression | None  # the test under which its choice is the opponent's


@dataclass(frozen=True)
class Resolver(ABC):
    scope: Scope
    expression: tree.Expression
    names: Mapping[str, Known]
    definitions: Mapping[str, Definition]
    entry: LetEntry | None = None  # only such an entry may hold a choice
    inside: str = ""  # the repeat, each or definition that this is the body of, in words
    guard: tree.Node | None = None  # holds where this branch is taken; only draws and choices need it
    depth: int = 0  # of definitions within definitions
    seen: dict[int, Resolved] = field(default_factory=dict)  # by the id of each term

    @abstractmethod
    def _value(self, node: tree.Node) -> Resolved:
        """The meaning of one kind of node, which asks this resolver for those of its parts."""

    def error(self, problem: str, node: tree.Node) -> ConfigError:
        return self.expression.error(problem, node.at)

    def note(self, problem: str, node: tree.Node) -> Resolved:
        """Refuse, but carry on to find the other faults."""
        self.scope.errors.append(self.error(problem, node))
        return Resolved(tree.Number(0, at=node.at), UNKNOWN)

    def doubt(self, problem: str) -> None:
        self.scope.doubts.append(Doubt(f"in `{self.expression}`, {problem}", self.expression.line))

    def shape_of(self, term: tree.Node) -> Shape:
        return self.seen[id(term)].shape

    def value(self, node: tree.Node) -> Resolved:
        # Counted over the whole study, as each of a ladder of definitions can double the last.
        if self.depth and next(self.scope.written_out) > limits.RESOLVED_PARTS:
            raise ConfigError(TOO_LARGE)
        try:
            resolved = self._value(node)
        except RecursionError:
            raise ConfigError(TOO_LARGE) from None
        self.seen[id(resolved.term)] = resolved
        return resolved

    def number(self, node: tree.Node) -> Resolved:
        """A value that is used as a number."""
        resolved = self.value(node)
        self.need_numbers(resolved.shape, node)
        return resolved

    def numbers(self, nodes: Iterable[tree.Node]) -> tuple[list[tree.Node], list[Shape]]:
        resolved = [self.number(node) for node in nodes]
        return [term for term, _ in resolved], [shape for _, shape in resolved]

    def need_numbers(self, shape: Shape, node: tree.Node) -> None:
        if shape.numberless:
            symbol = min(self.scope.symbols, default="hit")
            raise self.error(
                f"these faces have symbols but no numbers, so they cannot be added up or ranked. Count a symbol, as in "
                f"p.{symbol}. To give a face a number, write 2 with {symbol}: `2 {symbol}` is that symbol twice.",
                node,
            )

    def need_pool(self, function: str, shape: Shape, node: tree.Node) -> None:
        if shape.stored:
            raise self.error(
                f"{function} looks at single dice, but a chain's state holds whole numbers, so this pool has become "
                f"its total. Ask while it is still dice, and keep the answer: `start: {{best: highest(5d6)}}`.",
                node,
            )
        if shape.total:
            fix = "Join dice with pool(a, b)."
            if function in (Form.COUNT, Form.ONLY, Form.REROLL):
                fix += f" Arithmetic goes on the other side, as in {function}(p >= 5 - bonus)."
                fix += " For any other test, write each(x for x in p if x % 2 == 0)."
            raise self.error(f"{function} looks at single dice, but this is a total. {fix}", node)

    # A draw changes the deck for all that follows, so it becomes an entry of its own, above the one that holds it.
    # So does a choice, at which the roll is cut in two, and so do the conditions that decide whether either is made.

    def hoists_from(self, nodes: Iterable[tree.Node]) -> bool:
        hoisted = {*([Form.DRAW] if self.scope.decks else []), *(Choosing if self.entry else [])}
        if self.inside or not (hoisted := hoisted - self.definitions.keys()):
            return False
        return any(isinstance(part, tree.Call) and part.function in hoisted for node in nodes for part in node.walk())

    def settled_first(self, condition: tree.Node, shape: Shape) -> tree.Node:
        return self.hoisted("", self.where_taken(condition), shape)

    def where(self, condition: tree.Node) -> Self:
        return replace(self, guard=tree.Logic("and", (self.guard, condition)) if self.guard else condition)

    def where_taken(self, number: tree.Node) -> tree.Node:
        """The number, or 0 where this branch is not taken."""
        return tree.Conditional(self.guard, number, tree.Number(0), at=number.at) if self.guard else number

    def hoisted(self, label: str, term: tree.Node, shape: Shape) -> tree.Name:
        name = tree.Name(self.scope.new_key(label), at=term.at)
        self.scope.add_entry(Let(name.name, replace(self.expression, root=term), label), shape)
        self.seen[id(name)] = Resolved(name, shape)
        return name
