"""Walks one expression, and gives each part its term and its shape."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.writing import listed
from dicesweep.language import terms, tree
from dicesweep.language.functions import Form, Function
from dicesweep.language.resolve import calls
from dicesweep.language.resolve.resolver import TOO_LARGE, UNKNOWN, LetEntry, Resolver
from dicesweep.language.resolve.scope import TRUTHS, Known, Resolved, Scope
from dicesweep.language.values.shapes import FIXED, Shape, number_from, one_of, pool_from


def resolve(
    expression: tree.Expression, scope: Scope, as_number: bool = True, entry: LetEntry | None = None
) -> tuple[tree.Expression, Shape]:
    """The resolved expression. Its draws and choices become entries of the scope, and its errors are noted there."""
    resolver = _Walker(scope, expression, scope.names, scope.definitions, entry)
    try:
        term, shape = resolver.number(expression.root) if as_number else resolver.value(expression.root)
        _check_size(term, expression)
    except ConfigError as error:
        scope.errors.append(error)
        term, shape = tree.Number(0), UNKNOWN
    return replace(expression, root=term), shape


def _check_size(term: tree.Node, expression: tree.Expression) -> None:
    for parts, (_, depth) in enumerate(term.walk_with_depths(), 1):
        if parts > limits.RESOLVED_PARTS or depth > limits.RESOLVED_DEPTH:
            raise expression.error(TOO_LARGE, 0)


class _Walker(Resolver):
    def _value(self, node: tree.Node) -> Resolved:
        match node:
            case tree.Number():
                return Resolved(node, FIXED)
            case tree.Name():
                return self._name(node)
            case tree.Dotted():
                return self._dotted(node)
            case tree.Arithmetic() | tree.Comparison():
                operands, shapes = self.numbers(node.operands)
                shape = number_from(shapes, yes_no=isinstance(node, tree.Comparison))
                return Resolved(node.with_operands(operands), shape)
            case tree.Logic():
                return self._logic(node)
            case tree.Not():
                term, shape = self.number(node.operand)
                return Resolved(replace(node, operand=term), number_from([shape], yes_no=True))
            case tree.Conditional():
                return self._conditional(node)
            case tree.Dice():
                return self._dice(node)
            case tree.Each():
                return self._each(node)
            case tree.Call():
                return calls.call(self, node)
            case tree.Given():
                raise self.error("`given` can end only a measure, as in `on_a_hit: attack given hit`.", node)
            case tree.Interval():
                raise self.error("a range belongs in a choice or a die, as in choose(1..n) or d{1..6}.", node)
        raise TypeError(f"the grammar gives no {type(node).__name__} here")

    def _name(self, node: tree.Name) -> Resolved:
        if known := self.names.get(node.name):
            return Resolved(replace(node, name=known.key), known.shape)
        if node.name in TRUTHS and node.name not in self.scope.unseen:
            return Resolved(tree.Number(TRUTHS[node.name], at=node.at), Shape(yes_no=True))
        return self.note(self._why_unknown(node.name), node)

    def _why_unknown(self, name: str) -> str:
        if self.depth and not self._fields_of(name) and name not in {*self.scope.symbols, *self.definitions}:
            seen = f": {listed(list(self.names))}" if self.names else ""
            sight = f"A definition sees only its arguments and the axes{seen}."
            return f"unknown name {quote(name)}. {sight} Pass anything else to it as an argument."
        if name in self.scope.unseen:
            return self.scope.unseen[name]
        if fields := self._fields_of(name):
            return f"{quote(name)} is a profile. Use one of its fields, as in {name}.{fields[0]}."
        if name in self.scope.decks:
            return f"{quote(name)} is a deck. Write draw(1, {name}) for a card, or left({name}) for those still in it."
        if name in self.scope.symbols:
            return f"{quote(name)} is a symbol. Count it in a pool, as in p.{name}."
        if name in self.definitions:
            return f"{quote(name)} is a definition, so it is called with brackets: {name}(...)."
        for known in self.names:
            if name.startswith(f"{known}d") and name[len(known) + 1 :][:1].isdigit():
                return f"a named count needs brackets: ({known}){name.removeprefix(known)}."
            if name == f"d{known}":
                return f"named sides need brackets: d({known})."
        return unknown("name", name, self.names)

    def _fields_of(self, name: str) -> list[str]:
        """Each field of a profile is a name of its own, such as `weapon.shots`."""
        names = (*self.names, *self.scope.unseen)
        return list(dict.fromkeys(known.partition(".")[2] for known in names if known.startswith(f"{name}.")))

    def _dotted(self, node: tree.Dotted) -> Resolved:
        if isinstance(node.owner, tree.Name) and (fields := self._fields_of(node.owner.name)):
            if node.word in fields:
                return self._name(tree.Name(f"{node.owner.name}.{node.word}", at=node.owner.at))
            return self.note(unknown(f"field of {node.owner.name}", node.word, fields), node)
        errors_before = len(self.scope.errors)
        pool, shape = self.value(node.owner)
        if len(self.scope.errors) > errors_before:  # what follows the dot may be no symbol at all
            return Resolved(pool, UNKNOWN)
        if node.word not in self.scope.symbols:
            return self.note(unknown("symbol", node.word, sorted(self.scope.symbols)), node)
        self.need_pool(f".{node.word}", shape, node.owner)
        return Resolved(terms.SymbolCount(pool, node.word, at=node.at), number_from([shape]))

    def _logic(self, node: tree.Logic) -> Resolved:
        operands, shapes, resolver = [], [], self
        for position, operand in enumerate(node.operands, 1):
            term, shape = resolver.number(operand)
            if self.hoists_from(node.operands[position:]):
                term = resolver.settled_first(term, shape)
                resolver = resolver.where(term if node.word == "and" else tree.Not(term))
            operands.append(term)
            shapes.append(shape)
        return Resolved(replace(node, operands=tuple(operands)), number_from(shapes, yes_no=True))

    def _conditional(self, node: tree.Conditional) -> Resolved:
        condition, tested = self.number(node.condition)
        if_so = if_not = self
        if self.hoists_from([node.yes, node.no]):
            condition = self.settled_first(condition, tested)
            if_so, if_not = self.where(condition), self.where(tree.Not(condition))
        yes, no = if_so.value(node.yes), if_not.value(node.no)
        shape = one_of([yes.shape, no.shape], tested)
        return Resolved(replace(node, condition=condition, yes=yes.term, no=no.term), shape)

    def _each(self, node: tree.Each) -> Resolved:
        pool, dice = self.value(node.pool)
        self.need_pool(Form.EACH, dice, node.pool)
        die = Known(self.scope.new_key(node.variable), Shape(numberless=dice.numberless, rerollable=dice.rerollable))
        inner = replace(self, names={**self.names, node.variable: die}, inside=self.inside or "each")
        test, tested = inner.number(node.test) if node.test else (None, FIXED)
        body, result = inner.value(node.body)
        each = tree.Each(pool, die.key, body, test, at=node.at)
        result = result._replace(rerollable=dice.rerollable and each.only_filters)
        return Resolved(each, pool_from(result, [dice, tested]))

    def _dice(self, node: tree.Dice) -> Resolved:
        def setting(part: tree.Node) -> tree.Node:
            return self.number(part).term

        count = setting(node.count)
        sides = self._faces(node.sides) if isinstance(node.sides, tree.Faces) else setting(node.sides)
        reroll, explode = (_with_bound(trigger, setting) for trigger in (node.reroll, node.explode))
        keeps = tuple(replace(keep, count=setting(keep.count)) for keep in node.keeps)
        dice = tree.Dice(count, sides, reroll, explode, keeps, at=node.at)
        faces = sides.listed if isinstance(sides, tree.Faces) else ()
        shape = Shape(
            numberless=bool(faces) and all(item.low is None for item in faces),
            rolled=True,
            pool=True,
            several=not node.is_one_die,
            unranked=explode is not None and explode.kind == "!",
            rerollable=True,
        )
        if reroll or explode or keeps or node.successes:
            self.need_numbers(shape, node)
        if explode and explode.kind == "!!" and any(item.symbols for item in faces):
            raise self.error("!! adds up numbers, and would lose these symbols. Explode with a single !.", explode)
        if not node.successes or not node.successes.bound:
            return Resolved(dice, shape)
        test = tree.Operation(node.successes.symbol, setting(node.successes.bound))
        return Resolved(terms.Apply(Function.SIZE, (terms.Passing(dice, (test,)),), at=node.at), number_from([shape]))

    def _faces(self, node: tree.Faces) -> tree.Faces:
        return replace(node, listed=tuple(self._listed_face(item) for item in node.listed))

    def _listed_face(self, item: tree.Listed) -> tree.Listed:
        def unrolled(part: tree.Node) -> tree.Node:
            term, shape = self.number(part)
            if shape.rolled:
                fix = "Use numbers and the axes. To choose between dice by a roll, write `a if ... else b`."
                raise self.error(f"a face, or its number of copies, cannot be rolled. {fix}", part)
            return term

        for symbol in sorted(set(item.symbols) & self.names.keys()):
            problem = f"{quote(symbol)} is a name, so it cannot also be a symbol."
            self.note(f"{problem} Write ({symbol}) for its value, or rename one of them.", item)
        low, high = (end and unrolled(end) for end in (item.low, item.high))
        return replace(item, low=low, high=high, copies=unrolled(item.copies))


def _with_bound(trigger: tree.Trigger | None, setting: Callable[[tree.Node], tree.Node]) -> tree.Trigger | None:
    return replace(trigger, bound=setting(trigger.bound)) if trigger and trigger.bound else trigger
