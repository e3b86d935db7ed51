"""Reads and plays the lines of a `round` or a `setup`.

Play is at a Position: every name's value, and the lines that are still to do. Playing the first of those gives the next
Position. An `if` puts its branch at the front of the list, and a `for` puts there a turn for each of its items.
"""

import re
from typing import NamedTuple

from naive.evaluate import Choice, Scope, evaluate, in_order, number, set_field
from naive.pools import as_cards, join, total, without
from naive.sheets import NOBODY
from naive.syntax import WORD, Node, Reader, nodes_in


def parse_lines(text):
    """Read lines into a list of nodes, of the kinds "set", "branch", "loop" and "stop"."""
    lines = [re.sub("#.*", "", line).rstrip() for line in text.splitlines()]
    return _block([line for line in lines if line])


def _indent(line):
    return len(line) - len(line.lstrip())


def _block(lines):
    """Read lines of one indent, each with the deeper lines that follow it."""
    block = []
    while lines:
        end = next((n for n in range(1, len(lines)) if _indent(lines[n]) <= _indent(lines[0])), len(lines))
        reader, under, lines = Reader(lines[0]), lines[1:end], lines[end:]
        if reader.take(r"if\b"):
            block.append(Node("branch", [[reader.expression(), _body(reader, under)]]))
        elif reader.take(r"elif\b(?!\s*[-+]?=)"):
            block.append(Node("branch", [*block.pop().parts[0], [reader.expression(), _body(reader, under)]]))
        elif reader.take(r"else\b"):
            block.append(Node("branch", [*block.pop().parts[0], [Node("number", 1), _body(reader, under)]]))
        elif reader.take(rf"for(?=\s+{WORD}\s+in\b)"):
            block.append(Node("loop", *reader.loop(), _body(reader, under)))
        elif reader.take("stop$"):
            block.append(Node("stop"))
        else:
            block.append(Node("set", reader.signed(), reader.need("[-+]?="), reader.expression()))
            reader.need("$")
    return block


def _body(reader, under):
    reader.need(":")
    return _block(under or [reader.rest])


def fields_set(lines):
    """Name the fields that some line sets."""
    fields = set()
    for line in nodes_in(lines):
        match line:
            case Node("set", [Node("dot", [_, field]), _, _]):
                fields.add(field)
            case Node("branch" | "loop", parts):
                fields |= fields_set(parts)
    return fields


class Turn(NamedTuple):
    """A turn of a loop, which has yet to be tested."""

    loop: Node
    item: object


class Position(NamedTuple):
    values: frozenset  # pairs of a name and its value
    to_do: tuple


class Pause(NamedTuple):
    """Play has come to a line whose player has yet to choose."""

    choice: Choice
    opponents: bool  # whether it is the opponent who decides
    member: object  # whose field the line sets, if anyone's
    position: Position  # with that line still first


def play_line(position, game):
    """Play the first line. Give the next Position, or a Pause."""
    scope, (line, *rest) = Scope(game.cell, dict(position.values), {}), position.to_do
    match line:
        case Node("stop"):
            rest = []
        case Node("branch", [branches]):
            rest = [*next((body for test, body in branches if number(test, scope)), []), *rest]
        case Node("loop", [variable, source, _, key, _]):
            rest = [*(Turn(line, item) for item in in_order(variable, source, key, scope)), *rest]
        case Turn(Node("loop", [variable, _, test, _, body]), item):
            scope.values[variable] = item
            if test is None or number(test, scope):
                rest = [*body, *rest]
        case Node("set", [target, _, rule]):
            member = evaluate(target.parts[0], scope) if target.kind == "dot" else None
            value = evaluate(rule, scope)
            if isinstance(value, Choice):
                test = game.opponent_chooses.get(target.parts[-1])
                opponents = test is not None and number(test, scope) != 0
                return Pause(value, opponents, member, Position(frozenset(scope.values.items()), position.to_do))
            _set(line, member, value, scope, game)
    return Position(frozenset(scope.values.items()), tuple(rest))


def play_option(pause, option, game):
    """Finish the line at which play paused, with this option. Give the next Position."""
    scope, (line, *rest) = Scope(game.cell, dict(pause.position.values), {}), pause.position.to_do
    _set(line, pause.member, pause.choice.take(option), scope, game)
    return Position(frozenset(scope.values.items()), tuple(rest))


def _set(line, member, value, scope, game):
    (target, sign, _), values = line.parts, scope.values
    name = target.parts[-1]
    if member in (NOBODY, 0):  # a field that is yet to be set holds 0
        return
    if member is not None:
        old = values[f".{name}"][member.place]
        if name not in game.cell.pile_fields:
            set_field(scope, member, name, total(_changed(old, sign, value)))
        elif (member.sheet, name) in game.cell.own_piles:
            set_field(scope, member, name, _pile_changed(old, sign, value))
    elif name in game.cell.decks:
        values[name] = _pile_changed(values[name], sign, value)
    else:
        new = _changed(values.get(name), sign, value)
        values[name] = total(new) if name in game.first else new


def _pile_changed(old, sign, cards):
    return as_cards(cards if sign == "=" else (join if sign == "+=" else without)(old, cards))


def _changed(old, sign, value):
    if sign == "=":
        return value
    return total(old) + total(value) if sign == "+=" else total(old) - total(value)
