"""Turns an expression's text into a tree, by recursive descent. The precedence is Python's."""

import re
from fractions import Fraction
from functools import cached_property
from itertools import count

WORD = r"[a-z_]\w*"
SIDES = r"d(?=\d|[%{(]|f\b|f(?:k[hl]|d[hl]|r[or]|cs))"  # the `d` of a dice term, as against that of `damage`
# It touches its number, and no divisor follows.
PERCENTAGE = r"\d+(?:\.\d+)?%(?!-\d|\s*(?!(?:if|else|and|or|for|by|given)\b)[\w(])"
_serial_numbers = count()


class Node:
    """A piece of an expression. Its parts are nodes, words, numbers, None, or lists of these."""

    __match_args__ = ("kind", "parts")

    def __init__(self, kind, *parts):
        self.kind, self.parts = kind, parts
        self.written = next(_serial_numbers)  # higher for what is written later

    @cached_property
    def names(self):
        """The names that it uses, with those of the functions that it calls."""
        inside = {name for node in nodes_in(self.parts) for name in node.names}
        match self:
            case Node("name" | "call", [name, *_]):
                return inside | {name}
            case Node("dot", [Node("name", [profile]), field]):
                return inside | {f"{profile}.{field}", f".{field}"}
            case Node("dot", [_, field]):
                return inside | {f".{field}"}
            case Node("for", [_, variable, source, _, _]):
                return (inside - {variable}) | source.names
        return inside


def nodes_in(parts):
    for part in parts:
        if isinstance(part, Node):
            yield part
        elif isinstance(part, list):
            yield from nodes_in(part)


def parse(text):
    """Read an expression, which may end in `given`."""
    reader = Reader(text)
    node = reader.expression()
    if reader.take(r"given\b"):
        node = Node("given", node, reader.expression())
    reader.need("$")
    return node


def parse_face(text):
    """Read a die's face, or a card, such as `2..14 with hearts`."""
    reader = Reader(text)
    node = reader.face()
    reader.need("$")
    return node


class Reader:
    def __init__(self, text):
        self.rest = str(text).lower()

    def take(self, pattern, spaces=r"\s*"):
        """Pass over the pattern if it comes next, and give its text."""
        if not (found := re.match(f"{spaces}({pattern})", self.rest)):
            return None
        self.rest = self.rest[found.end() :]
        return found[1]

    def touching(self, pattern):
        return self.take(pattern, spaces="")

    def sees(self, pattern):
        return re.match(pattern, self.rest.lstrip())

    def need(self, pattern):
        found = self.take(pattern)
        assert found is not None, f"expected {pattern} at {self.rest!r}"
        return found

    def listed(self, item, closing):
        items = []
        while not self.take(closing):
            if items:
                self.need(",")
            items.append(item())
        return items

    def expression(self):
        node = self.either()
        if not self.take(r"if\b"):
            return node
        test = self.either()
        self.need(r"else\b")
        return Node("if", test, node, self.expression())

    def either(self):
        node = self.both()
        while self.take(r"or\b"):
            node = Node("or", node, self.both())
        return node

    def both(self):
        node = self.negation()
        while self.take(r"and\b"):
            node = Node("and", node, self.negation())
        return node

    def negation(self):
        return Node("not", self.negation()) if self.take(r"not\b") else self.comparison()

    def comparison(self):
        sides, signs = [self.sum()], []
        while sign := self.take("[=!<>]=|<|>"):
            signs.append(sign)
            sides.append(self.sum())
        return Node("compare", signs, *sides) if signs else sides[0]

    def sum(self):
        node = self.product()
        while sign := self.take("[-+]"):
            node = Node("arithmetic", sign, node, self.product())
        return node

    def product(self):
        node = self.signed()
        while sign := self.take("[*/%]"):
            node = Node("arithmetic", sign, node, self.signed())
        return node

    def signed(self):
        if sign := self.take("[-+]"):
            return Node("arithmetic", sign, Node("number", 0), self.signed())
        node = self.term()
        while self.touching(r"\.(?!\.)"):
            node = Node("dot", node, self.need(WORD))
        return node

    def term(self):
        if self.take(SIDES):
            return self.dice(Node("number", 1))
        if self.take("{"):
            return Node("cards", self.listed(self.face, "}"))
        if word := self.take(r""""[^"]*"|'[^']*'"""):
            return Node("word", word[1:-1])
        if percentage := self.take(PERCENTAGE):
            return Node("number", Fraction(percentage[:-1]) / 100)
        if decimal := self.take(r"\d+\.\d+"):
            value = Fraction(decimal)
            return Node("number", value if value.denominator > 1 else int(value))
        if name := self.take(WORD):
            if self.touching(r"\("):
                return Node("call", name, *self.listed(self.argument, r"\)"))
            return Node("name", name)
        node = self.amount()
        return self.dice(node) if self.touching(SIDES) else node

    def amount(self):
        """Read a number, or an expression in brackets."""
        if digits := self.take(r"-?\d+"):
            return Node("number", int(digits))
        self.need(r"\(")
        node = self.expression()
        self.need(r"\)")
        return node

    def argument(self):
        node = self.expression()
        if self.take(r"\.\."):
            return Node("range", node, self.expression())
        return Node("for", node, *self.loop()) if self.take(r"for\b") else node

    def loop(self):
        """Read what follows `for`: the variable, the source, and the test and the key, which may be None."""
        variable = self.need(WORD)
        self.need(r"in\b")
        source = self.either()
        if self.take(r"\.\."):
            source = Node("range", source, self.either())
        test = self.expression() if self.take(r"if\b") else None
        return variable, source, test, self.expression() if self.take(r"by\b") else None

    def dice(self, how_many):
        """Read what follows the `d`. A modifier is its letters, a comparison and a number, or None for the default."""
        if self.touching("{"):
            faces = self.listed(self.face, "}")
        elif self.touching("f"):
            faces = [parse_face("-1..1")]
        elif self.touching("%"):
            faces = [parse_face("1..100")]
        else:
            faces = [Node("face", Node("number", 1), self.amount(), [], Node("number", 1))]
        modifiers = []
        while letters := self.touching("k[hl]|d[hl]|r[or]|cs|!!|!(?!=)"):
            sign = self.touching("[<>]=")
            amount = self.amount() if sign or self.touching(r"(?=[\d(])") is not None else None
            modifiers.append([letters, sign or "==", amount])
        return Node("dice", how_many, faces, modifiers)

    def face(self):
        """Read the lowest and highest of its numbers (None if it has none), its symbols, and how many faces show it."""
        low = high = None
        if not self.sees(rf"(\d+\s+)?(?!with\b){WORD}"):
            low = self.amount()
            high = self.amount() if self.take(r"\.\.") else None
            self.take(r"with\b")
        symbols = []
        while self.sees(r"\w"):
            times = int(self.take(r"\d+") or 1)
            symbols += [self.need(WORD)] * times
        return Node("face", low, high, symbols, self.amount() if self.take(":") else Node("number", 1))
