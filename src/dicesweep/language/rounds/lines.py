"""The lines of a `round` or a `setup`, as they were typed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from dicesweep.common.errors import Line
from dicesweep.language import tree
from dicesweep.language.values.holdings import of_field

_INDENT = "  "


@dataclass(frozen=True)
class Assignment:
    target: tree.Expression  # a name, or a member's field
    symbol: str  # =, += or -=
    value: tree.Expression

    @property
    def name(self) -> str | None:
        """In lower case. None if it sets a field."""
        return self.target.root.name if isinstance(self.target.root, tree.Name) else None

    @property
    def sets(self) -> str:
        """The name, or the field."""
        return holder_in(self.target.root).removeprefix(".")

    def __str__(self) -> str:
        return f"{self.target} {self.symbol} {self.value}"


@dataclass(frozen=True)
class IfBlock:
    """An `elif` is an `if` that stands alone in the `else`."""

    test: tree.Expression
    yes: Lines
    no: Lines = ()


@dataclass(frozen=True)
class ForBlock:
    head: tree.Expression
    body: Lines

    @property
    def loop(self) -> tree.Generator:
        assert isinstance(self.head.root, tree.Generator)
        return self.head.root


@dataclass(frozen=True)
class Stop:
    line: Line | None


RoundLine = Assignment | IfBlock | ForBlock | Stop
Lines = tuple[RoundLine, ...]


def holder_in(node: tree.Node) -> str:
    """`hand` for that name, `.hand` for anyone's field so named, and nothing for what is neither."""
    if isinstance(node, tree.Dotted):
        return of_field(node.word)
    return node.name if isinstance(node, tree.Name) else ""


def every_line(lines: Lines) -> Iterator[RoundLine]:
    """In the order written, however deep."""
    for line in lines:
        yield line
        if isinstance(line, IfBlock):
            yield from every_line(line.yes + line.no)
        elif isinstance(line, ForBlock):
            yield from every_line(line.body)


def assignments_in(lines: Lines) -> list[Assignment]:
    return [line for line in every_line(lines) if isinstance(line, Assignment)]


def names_set_in(lines: Lines) -> list[str]:
    variables = (line.loop.variable for line in every_line(lines) if isinstance(line, ForBlock))
    return list(dict.fromkeys([*filter(None, (line.name for line in assignments_in(lines))), *variables]))


def fields_set_in(lines: Lines) -> list[str]:
    targets = (line.target.root for line in assignments_in(lines))
    return list(dict.fromkeys(target.word for target in targets if isinstance(target, tree.Dotted)))


def captioned(lines: Lines, place: str = "") -> Iterator[tree.Entry]:
    """All that the lines read. Each caption says where its expression stands, and what is done with it."""
    for number, line in enumerate(lines, 1):
        own = f"{place}{number}."
        match line:
            case Assignment(target, symbol, value):
                if isinstance(target.root, tree.Dotted):
                    yield f"{own} member", tree.Expression(target.root.owner, target.text, target.line)
                yield f"{own} {line.sets} {symbol}", value
            case IfBlock(test, yes, no):
                yield f"{own} if", test
                yield from captioned(yes, own)
                yield from captioned(no, f"{own}else.")
            case ForBlock(head, body):
                yield f"{own} for", head
                yield from captioned(body, own)
            case Stop():
                yield f"{own} stop", tree.Expression(tree.Number(1), "stop", line.line)


def as_text(lines: Lines) -> list[str]:
    """The lines with even indents, and no comments."""
    text: list[str] = []
    for line in lines:
        match line:
            case IfBlock(test, yes, no):
                text += [f"if {test}:", *_indented(yes)]
                if len(no) == 1 and isinstance(no[0], IfBlock):
                    first, *others = as_text(no)
                    text += [f"el{first}", *others]
                elif no:
                    text += ["else:", *_indented(no)]
            case ForBlock(head, body):
                text += [f"{head}:", *_indented(body)]
            case _:
                text.append("stop" if isinstance(line, Stop) else str(line))
    return text


def _indented(lines: Lines) -> list[str]:
    return [_INDENT + line for line in as_text(lines)]
