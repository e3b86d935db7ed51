"""Translates a rule's statements into instructions, once for all the cells that share them. Start at `total`."""

from collections import ChainMap
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import assert_never

from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.statements import Let, Role, Statement, Update
from dicesweep.simulate.routines import dice
from dicesweep.simulate.routines.alike import FEWEST_ROWS, InRegister, merged, runs_of
from dicesweep.simulate.routines.instructions import (
    FOR_THE_ROLLER,
    Context,
    Instruction,
    InstructionList,
    Request,
    Translation,
)

_FEW_DICE = 20
_FEW_ROWS, _FEW_ROWS_WITH_WORK = 256, 8  # of a lookup. Every row is worked out in every trial
_MOST_WRITTEN_OUT = 200  # instructions, for all the turns of a `repeat`
_LONG_BLOCK = 150  # instructions
_OF_NUMBERS = {Function.MIN: "min", Function.MAX: "max", Function.ABS: "abs"}


def translate(request: Request) -> Translation:
    """Dice are added up as soon as they are rolled, unless a later line needs them apart.

    That is only learnt on reaching the line, so the translation is repeated until it meets no new such need.
    """
    pools: set[str] = set()
    while True:
        translator = _Translator(request, frozenset(pools))
        results = translator.whole()
        if translator.needed_as_pools <= pools:
            return translator.translation(results)
        pools |= translator.needed_as_pools


def _is_modified(node: tree.Node) -> bool:
    return isinstance(node, tree.Dice) and bool(node.reroll or node.explode or node.keeps)


def needs_no_translation(node: tree.Node) -> bool:
    """Whether the term, when it stands alone, may as well go straight to the roller."""
    match node:
        case tree.Dice(count):
            return _is_modified(node) or not isinstance(count, tree.Number)
        case terms.Apply(function):
            return function not in _OF_NUMBERS
    return isinstance(node, terms.Passing | terms.Reroll | terms.Draw)


def _is_short(lookup: terms.Lookup) -> bool:
    """Whether it has few rows, which are in order and do not overlap."""
    rows = lookup.rows
    if len(rows) > _FEW_ROWS or any(earlier.high >= later.low for earlier, later in pairwise(rows)):
        return False
    return sum(row.number is None and not isinstance(row.term, tree.Name) for row in rows) <= _FEW_ROWS_WITH_WORK


class _Translator(InstructionList):
    def __init__(self, request: Request, pools: frozenset[str]) -> None:
        super().__init__(request)
        self.pools = pools  # the names whose dice are kept apart
        self.needed_as_pools: set[str] = set()
        self.last_pause = 0

    def whole(self) -> list[int]:
        """Translate the request, and give its results' registers."""
        nothing = tree.constant(0)
        at = Context({}, 0, nothing)
        self.emit("active", (), nothing.root, at)
        for statement in self.request.statements:
            self.statement(statement, at)
        work_out = self.total if self.request.as_totals else self.pool
        return [work_out(result.root, at._replace(expression=result)) for result in self.request.results]

    def statement(self, statement: Statement, at: Context) -> None:
        match statement:
            case Let(key, value, _, naming):
                if naming and naming.role is Role.TURN and len(self.instructions) > self.last_pause + _LONG_BLOCK:
                    # Bounds creep out with each blow that might land. A new block measures them afresh.
                    self.last_pause = self.emit("pause", (), value.root, at)
                self.named(key, value.root, at._replace(expression=value))
                if naming and self.request.is_watched:
                    settings = [self.total(term, at) for term in (naming.is_reached, naming.denominator)]
                    self.note([at.names[key], *settings], value.root, at, naming)
            case Update(changes):
                registers = []
                for _, own in groupby(changes.values(), lambda value: (value.text, value.line)):
                    values = list(own)
                    registers += self.side_by_side([value.root for value in values], at._replace(expression=values[0]))
                new = dict(zip(changes, registers, strict=True))
                self.note(list(new.values()), at.expression.root, at, statement)
                at.names.update(new)
            case _:
                assert_never(statement)

    def named(self, name: str, node: tree.Node, at: Context) -> None:
        at.names[name] = self.pool(node, at) if name in self.pools else self.total(node, at)

    def number(self, node: tree.Node, at: Context) -> int:
        """A total that is no longer a pool, whatever reads it later."""
        register = self.total(node, at)
        return self.emit("copy", (register,), node, at) if self.may_be_pool(register) else register

    def pool(self, node: tree.Node, at: Context) -> int:
        """The term's value, with its dice kept apart."""
        match node:
            case tree.Name(name):
                if at.names.get(name) in self.added_up:
                    self.needed_as_pools.add(name)
                return self.total(node, at)
            case terms.Quoted(inner, source):
                return self.pool(inner, at._replace(expression=source))
            case terms.Bind(bindings, body):
                return self.pool(body, self.bound(bindings, at))
        start = len(self.instructions)
        register = self.total(node, at)
        if register not in self.added_up:
            return register
        self.forget_from(start)
        return self.for_the_roller("pool", node, at)

    def total(self, node: tree.Node, at: Context) -> int:
        """The term's value, where only its total matters."""
        match node:
            case tree.Number(number):
                return self.emit("number", (), node, Context(at.names, 0, at.expression), number)
            case tree.Name(name):
                return at.names[name] if name in at.names else self.from_outside(node, at)
            case InRegister(register):
                return register
            case tree.Arithmetic():
                return self.arithmetic(node, at)
            case tree.Comparison():
                return self.comparison(node, at)
            case tree.Logic():
                return self.logic(node, at)
            case tree.Not(operand):
                return self.emit("not", (self.total(operand, at),), node, at)
            case tree.Conditional():
                return self.conditional(node, at)
            case terms.Apply(function, arguments) if function in _OF_NUMBERS:
                operation = _OF_NUMBERS[function]
                return self.emit(
                    operation, [self.combined(operation, run, node, at) for run in self.runs(arguments, at)], node, at
                )
            case terms.Chance(numerator, denominator):
                # An idle trial may have any denominator, and a die must have a side.
                most = self.total(numerator, at)
                sides = self.emit("max", (self.total(denominator, at), self.total(tree.Number(1), at)), node, at)
                holds = self.emit("<=", (self.emit("roll", (sides,), node, at, 1), most), node, at)
                self.note([holds], node, at, None)
                return holds
            case terms.Quoted(inner, source):
                return self.total(inner, at._replace(expression=source))
            case terms.Bind(bindings, body):
                return self.total(body, self.bound(bindings, at))
            case tree.Dice() if dice.is_cheap(node):
                return self.roll(node, at)
            case terms.Repeat(tree.Number(times), body) if 0 < times <= _FEW_DICE:
                return self.repeat(node, times, body, at)
            case terms.Lookup() if _is_short(node):
                return self.lookup(node, at)
            case terms.Deck() | terms.Left():  # a deck is far more work to add up than to keep
                return self.for_the_roller("pool", node, at)
        return self.for_the_roller("total", node, at)

    def arithmetic(self, node: tree.Arithmetic, at: Context) -> int:
        is_a_sum = len(node.rest) + 1 >= FEWEST_ROWS and all(link.symbol == "+" for link in node.rest)
        first, *others = self.runs(node.operands, at) if is_a_sum else [[operand] for operand in node.operands]
        result, done = self.combined("+", first, node, at), len(first)
        for run in others:
            link = node.rest[done - 1]
            result = self.emit(link.symbol, (result, self.combined("+", run, link, at)), link, at)
            done += len(run)
        return result

    def comparison(self, node: tree.Comparison, at: Context) -> int:
        """In `a < b < c`, only the trials in which `a < b` holds come to `c`."""
        left, links = self.total(node.first, at), []
        for link in node.rest:
            right = self.total(link.operand, at)
            links.append(self.emit(link.symbol, (left, right), link, at))
            left, at = right, self.where(links[-1], node, at)
        return self.emit("and", links, node, at._replace(active=0))

    def logic(self, node: tree.Logic, at: Context) -> int:
        """Only the trials that are still undecided come to each operand."""
        operands = []
        for run in self.runs(node.operands, at):
            operands.append(holds := self.combined(node.word, run, node, at))
            at = self.where(holds if node.word == "and" else self.emit("not", (holds,), node, at), node, at)
        return self.emit(node.word, operands, node, at._replace(active=0))

    def conditional(self, node: tree.Conditional, at: Context) -> int:
        holds = self.total(node.condition, at)
        yes = self.total(node.yes, self.where(holds, node, at))
        no = self.total(node.no, self.where(self.emit("not", (holds,), node, at), node, at))
        register = self.emit("select", (holds, yes, no), node, at)
        if self.may_be_pool(yes) or self.may_be_pool(no):
            self.added_up.add(register)
        return register

    def roll(self, node: tree.Dice, at: Context) -> int:
        few = node.count.value if isinstance(node.count, tree.Number) and 0 < node.count.value <= _FEW_DICE else 0
        count = [] if few else [self.emit("count", (self.total(node.count, at),), node, at)]
        sides = self.total(node.sides, at)
        if not (isinstance(node.sides, tree.Number) and 1 <= node.sides.value <= limits.SIDES):
            sides = self.emit("sides", (sides,), node, at)
        register = self.emit("roll", (sides, *count), node, at, few)
        self.note([register], node, at, None)
        if few != 1 or _is_modified(node) or self.request.rerolls:
            self.added_up.add(register)
        return register

    def repeat(self, node: terms.Repeat, times: int, body: tree.Node, at: Context) -> int:
        """The total of `repeat(2, 3d6)` is that of 6d6. A short and cheap body is written out for each turn."""
        start = len(self.instructions)
        register = self.total(body, at)
        made = [step for step in self.instructions[start:] if step.operation != "note"]
        is_plain = [step.operation for step in made] == ["number", "roll"] and register == start + 1
        if is_plain and not _is_modified(made[1].node) and made[1].number * times <= _FEW_DICE:
            self.instructions[register] = made[1]._replace(number=made[1].number * times)
            self.added_up.add(register)
            return register
        if len(made) * times > _MOST_WRITTEN_OUT or any(step.operation in FOR_THE_ROLLER for step in made):
            self.forget_from(start)
            return self.for_the_roller("total", node, at)
        register = self.emit("copy", (register,), node, at)
        for _ in range(1, times):
            register = self.emit("+", (register, self.total(body, at)), node, at)
        self.added_up.add(register)
        return register

    def lookup(self, node: terms.Lookup, at: Context) -> int:
        """It is worked out as an `if` with a branch for each row would be, unless some row is not cheap."""
        start, key = len(self.instructions), self.total(node.key, at)
        if node.if_none != terms.EVERY_ROW_IS_THERE:
            self.emit("has a row", (key,), node, at)
        rows = [row for row in node.rows if row.number != 0]
        if len(rows) >= FEWEST_ROWS and all(row.low == row.high and isinstance(row.term, tree.Name) for row in rows):
            return self.one_of_the_names(key, rows, node, at)
        results, first_of_the_rows = [], len(self.instructions)
        for row in (row for row in node.rows if row.number is None):
            there = at
            if not isinstance(row.term, tree.Name):
                there = self.where(self.emit("is in the row", (key,), row, at), node, at)
            results.append(self.total(row.term, there))
        if any(step.operation in FOR_THE_ROLLER for step in self.instructions[first_of_the_rows:]):
            self.forget_from(start)
            return self.for_the_roller("total", node, at)
        register = self.emit("lookup", (key, *results), node, at)
        if any(map(self.may_be_pool, results)):
            self.added_up.add(register)
        return register

    def one_of_the_names(self, key: int, rows: Sequence[terms.Row], node: tree.Node, at: Context) -> int:
        """Such as a member's hit points. A table holds them all, and each row but the key's is multiplied by 0."""
        keys, names = self.emit("column", (), node, at, numbers=[row.low for row in rows]), [row.term for row in rows]
        is_the_key, nothing = self.emit("==", (keys, key), node, at), self.total(tree.Number(0), at)
        masked = self.emit("select", (is_the_key, self.table_of_leaves(names, at), nothing), node, at)
        register = self.emit("one of rows", (masked,), node, at, len(rows))
        if any(self.may_be_pool(self.total(name, at)) for name in names):
            self.added_up.add(register)
        return register

    def for_the_roller(self, operation: str, node: tree.Node, at: Context) -> int:
        # A player may look at anything that has been rolled.
        names = sorted(at.names if isinstance(node, terms.Choose) else filter(at.names.__contains__, node.free_names()))
        operands = tuple(self.pool(tree.Name(name), at) for name in names)
        self.instructions.append(Instruction(operation, operands, at.active, node, at.expression, names=tuple(names)))
        register = len(self.instructions) - 1
        (self.kept_apart if operation == "pool" else self.added_up).add(register)
        return register

    # Terms that are alike are worked out together, as the rows of a table.

    def runs(self, nodes: Sequence[tree.Node], at: Context) -> list[Sequence[tree.Node]]:
        def is_in_a_table(node: tree.Node) -> bool:
            return isinstance(node, tree.Name) and at.names.get(node.name, self.given.get(node.name)) in self.places

        return [nodes[run.start : run.stop] for run in runs_of(nodes, is_in_a_table)]

    def side_by_side(self, nodes: Sequence[tree.Node], at: Context) -> list[int]:
        """Each term as a number. None of them reads another."""
        registers = []
        for run in self.runs(nodes, at):
            registers += (
                self.rows_of(self.table(run, at), len(run), run[0], at) if run[1:] else [self.number(run[0], at)]
            )
        return registers

    def table(self, run: Sequence[tree.Node], at: Context) -> int:
        return self.total(merged(run, lambda leaves: self.table_of_leaves(leaves, at)), at)

    def table_of_leaves(self, leaves: Sequence[tree.Node], at: Context) -> int:
        """Where all its rows are the same, just one is kept, and NumPy broadcasts it."""
        first = leaves[0]
        if all(leaf == first for leaf in leaves):
            return self.total(first, at)
        if len(numbers := [leaf.value for leaf in leaves if isinstance(leaf, tree.Number)]) == len(leaves):
            return self.emit("column", (), first, at, numbers=numbers)
        return self.stacked([self.total(leaf, at) for leaf in leaves], first, at)

    def combined(self, operation: str, run: Sequence[tree.Node], node: tree.Node, at: Context) -> int:
        """The sum, the least, the greatest, the `and` or the `or` of a run of terms, or else its only term."""
        if not run[1:]:
            return self.total(run[0], at)
        return self.emit(f"{operation} of rows", (self.table(run, at),), node, at, len(run))

    def bound(self, bindings: Sequence[terms.Binding], at: Context) -> Context:
        at = at._replace(names=ChainMap({}, at.names))
        done = 0
        for run in self.runs([binding.term for binding in bindings], at):
            names = [binding.name for binding in bindings[done : done + len(run)]]
            done += len(run)
            if run[1:] and self.are_independent_numbers(names, run, at):
                at.names.update(zip(names, self.rows_of(self.table(run, at), len(run), run[0], at), strict=True))
            else:
                for name, term in zip(names, run, strict=True):
                    self.named(name, term, at)
        return at

    def are_independent_numbers(self, names: Sequence[str], run: Sequence[tree.Node], at: Context) -> bool:
        read = {name for term in run for name in term.free_names()}
        registers = [self.total(tree.Name(name), at) for name in sorted(read)] if read.isdisjoint(names) else None
        return registers is not None and not any(map(self.may_be_pool, registers))
