"""Translates a rule's statements into a flat list of instructions, once for all the cells that share them.

Each instruction's result has a register of its own, which is its place in the list (static single assignment):

    hit: d20 + bonus >= 12        1 number 20    2 roll 1    3 name bonus    4 + 2 3    5 number 12    6 >= 4 5

Register 0 marks the batch's active trials. There are no jumps: both branches of an `if` are worked out in every trial,
and `select` takes one. That is less work than picking out the trials that need each, so long as the work is cheap:
sums, tests and a few plain dice. Any other term, such as a pool, a draw or a table, stays whole, as a `total` or `pool`
instruction for the roller.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, assert_never

from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.functions import Function
from dicesweep.language.statements import Let, Statement, Update

FOR_THE_ROLLER = ("total", "pool")
_FEW_DICE = 20
_OF_NUMBERS = {Function.MIN: "min", Function.MAX: "max", Function.ABS: "abs"}
# These are done even if nothing reads their result, as they may find a fault.
_ALWAYS_DONE = (*FOR_THE_ROLLER, "*", "/", "%", "sides")


class Instruction(NamedTuple):
    operation: str
    operands: tuple[int, ...]  # registers
    active: int  # the register that marks the trials which come this way. Faults in the others are ignored
    node: tree.Node  # the node and the expression are where an error points
    expression: tree.Expression
    number: int = 0  # what a `number` is, or how many dice a `roll` adds up
    names: tuple[str, ...] = ()  # what a `name` reads, or what the roller is to call the operands


class Translation(NamedTuple):
    instructions: dict[int, Instruction]  # by register, in order; those that nothing needs are left out
    results: list[int]


class _Context(NamedTuple):
    names: Mapping[str, int]  # the register of each name that has been set
    active: int
    expression: tree.Expression


class Request(NamedTuple):
    """What to translate."""

    statements: Sequence[Statement]
    results: Sequence[tree.Expression]  # worked out after the statements
    as_totals: bool  # otherwise a result that is a pool stays one
    given_pools: bool  # whether a name that the statements do not set may hold a pool
    rerolls: bool  # whether even a single die must remember how it was rolled


def translate(request: Request) -> Translation:
    """Dice are added up as soon as they are rolled, unless a later line needs them apart.

    That is only learnt on reaching the line, so the translation is repeated until it meets no new such need.
    """
    pools: set[str] = set()
    while True:
        translator = _Translator(request, frozenset(pools))
        results = translator.whole()
        if translator.needed_as_pools <= pools:
            return Translation(_needed(translator.instructions, results), results)
        pools |= translator.needed_as_pools


def is_never_cheap(node: tree.Node) -> bool:
    """Whether translating the term would do no more than hand it to the roller."""
    match node:
        case tree.Dice(count, _, reroll, explode, keeps):
            return bool(reroll or explode or keeps or not isinstance(count, tree.Number))
        case terms.Apply(function):
            return function not in _OF_NUMBERS
    return isinstance(node, terms.Passing | terms.Reroll | terms.Draw)


def _needed(instructions: Sequence[Instruction], results: Sequence[int]) -> dict[int, Instruction]:
    needed = set(results)
    for register, instruction in reversed(list(enumerate(instructions))):
        if register in needed or instruction.operation in _ALWAYS_DONE:
            needed |= {register, instruction.active, *instruction.operands}
    return {register: instructions[register] for register in sorted(needed)}


class _Translator:
    def __init__(self, request: Request, pools: frozenset[str]) -> None:
        self.request, self.pools = request, pools
        self.instructions: list[Instruction] = []
        self.needed_as_pools: set[str] = set()
        self.given: dict[str, int] = {}  # the register of each name that comes from outside
        self.kept_apart: set[int] = set()  # the registers that may hold a pool
        self.added_up: set[int] = set()  # those that may hold the total of what would have been one

    def whole(self) -> list[int]:
        """Translate the request, and give its results' registers."""
        nothing = tree.constant(0)
        at = _Context({}, 0, nothing)
        self.emit("active", (), nothing.root, at)
        for statement in self.request.statements:
            at = self.statement(statement, at)
        work_out = self.total if self.request.as_totals else self.pool
        return [work_out(result.root, at._replace(expression=result)) for result in self.request.results]

    def statement(self, statement: Statement, at: _Context) -> _Context:
        match statement:
            case Let(key, value):
                return self.named(key, value.root, at._replace(expression=value))
            case Update(changes):
                new = {name: self.number(value.root, at._replace(expression=value)) for name, value in changes.items()}
                return at._replace(names={**at.names, **new})
        assert_never(statement)

    def named(self, name: str, node: tree.Node, at: _Context) -> _Context:
        register = self.pool(node, at) if name in self.pools else self.total(node, at)
        return at._replace(names={**at.names, name: register})

    def emit(self, operation: str, operands: Sequence[int], node: tree.Node, at: _Context, number: int = 0) -> int:
        self.instructions.append(Instruction(operation, tuple(operands), at.active, node, at.expression, number))
        return len(self.instructions) - 1

    def where(self, holds: int, node: tree.Node, at: _Context) -> _Context:
        return at._replace(active=self.emit("and", (at.active, holds), node, at))

    def number(self, node: tree.Node, at: _Context) -> int:
        """A total that is no longer a pool, whatever reads it later."""
        register = self.total(node, at)
        return self.emit("copy", (register,), node, at) if self.may_be_pool(register) else register

    def may_be_pool(self, register: int) -> bool:
        return register in self.kept_apart or register in self.added_up

    def pool(self, node: tree.Node, at: _Context) -> int:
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

    def forget_from(self, start: int) -> None:
        forgotten = range(start, len(self.instructions))
        del self.instructions[start:]
        self.kept_apart.difference_update(forgotten)
        self.added_up.difference_update(forgotten)
        self.given = {name: register for name, register in self.given.items() if register < start}

    def bound(self, bindings: Sequence[terms.Binding], at: _Context) -> _Context:
        for binding in bindings:
            at = self.named(binding.name, binding.term, at)
        return at

    def total(self, node: tree.Node, at: _Context) -> int:
        """The term's value, where only its total matters."""
        match node:
            case tree.Number(number):
                return self.emit("number", (), node, at._replace(active=0), number)
            case tree.Name(name):
                return at.names[name] if name in at.names else self.from_outside(node, at)
            case tree.Arithmetic(first, rest):
                result = self.total(first, at)
                for link in rest:
                    result = self.emit(link.symbol, (result, self.total(link.operand, at)), link, at)
                return result
            case tree.Comparison():
                return self.comparison(node, at)
            case tree.Logic():
                return self.logic(node, at)
            case tree.Not(operand):
                return self.emit("not", (self.total(operand, at),), node, at)
            case tree.Conditional():
                return self.conditional(node, at)
            case terms.Apply(function, arguments) if function in _OF_NUMBERS:
                return self.emit(_OF_NUMBERS[function], [self.total(item, at) for item in arguments], node, at)
            case terms.Chance(numerator, denominator):
                # An idle trial may have any denominator, and a die must have a side.
                most = self.total(numerator, at)
                sides = self.emit("max", (self.total(denominator, at), self.total(tree.Number(1), at)), node, at)
                return self.emit("<=", (self.emit("roll", (sides,), node, at, 1), most), node, at)
            case terms.Quoted(inner, source):
                return self.total(inner, at._replace(expression=source))
            case terms.Bind(bindings, body):
                return self.total(body, self.bound(bindings, at))
            case tree.Dice(tree.Number(dice), sides, None, None, ()) if 0 < dice <= _FEW_DICE:
                if not isinstance(sides, tree.Faces):
                    return self.plain_dice(node, dice, at)
            case terms.Repeat(tree.Number(times), body) if 0 < times <= _FEW_DICE:
                return self.repeat(node, times, body, at)
            case terms.Deck() | terms.Left():  # a deck is far more work to add up than to keep
                return self.for_the_roller("pool", node, at)
        return self.for_the_roller("total", node, at)

    def from_outside(self, node: tree.Name, at: _Context) -> int:
        if node.name not in self.given:
            self.given[node.name] = len(self.instructions)
            self.instructions.append(Instruction("name", (), 0, node, at.expression, names=(node.name,)))
            if self.request.given_pools:
                self.kept_apart.add(self.given[node.name])
        return self.given[node.name]

    def comparison(self, node: tree.Comparison, at: _Context) -> int:
        """In `a < b < c`, only the trials in which `a < b` holds come to `c`."""
        left, links = self.total(node.first, at), []
        for link in node.rest:
            right = self.total(link.operand, at)
            links.append(self.emit(link.symbol, (left, right), link, at))
            left, at = right, self.where(links[-1], node, at)
        return self.emit("and", links, node, at._replace(active=0))

    def logic(self, node: tree.Logic, at: _Context) -> int:
        """Only the trials that are still undecided come to each operand."""
        operands = []
        for operand in node.operands:
            operands.append(holds := self.total(operand, at))
            at = self.where(holds if node.word == "and" else self.emit("not", (holds,), node, at), node, at)
        return self.emit(node.word, operands, node, at._replace(active=0))

    def conditional(self, node: tree.Conditional, at: _Context) -> int:
        holds = self.total(node.condition, at)
        yes = self.total(node.yes, self.where(holds, node, at))
        no = self.total(node.no, self.where(self.emit("not", (holds,), node, at), node, at))
        register = self.emit("select", (holds, yes, no), node, at)
        if self.may_be_pool(yes) or self.may_be_pool(no):
            self.added_up.add(register)
        return register

    def plain_dice(self, node: tree.Dice, dice: int, at: _Context) -> int:
        sides = self.total(node.sides, at)
        if not (isinstance(node.sides, tree.Number) and 1 <= node.sides.value <= limits.SIDES):
            sides = self.emit("sides", (sides,), node, at)
        register = self.emit("roll", (sides,), node, at, dice)
        if dice > 1 or self.request.rerolls:
            self.added_up.add(register)
        return register

    def repeat(self, node: terms.Repeat, times: int, body: tree.Node, at: _Context) -> int:
        """The total of `repeat(2, 3d6)` is that of 6d6. Any other body is left to the roller."""
        start = len(self.instructions)
        register = self.total(body, at)
        made = self.instructions[start:]
        is_plain = [step.operation for step in made] == ["number", "roll"] and register == start + 1
        if is_plain and made[1].number * times <= _FEW_DICE:
            self.instructions[register] = made[1]._replace(number=made[1].number * times)
            self.added_up.add(register)
            return register
        self.forget_from(start)
        return self.for_the_roller("total", node, at)

    def for_the_roller(self, operation: str, node: tree.Node, at: _Context) -> int:
        # A player may look at anything that has been rolled.
        names = sorted(at.names if isinstance(node, terms.Choose) else node.free_names() & at.names.keys())
        operands = tuple(self.pool(tree.Name(name), at) for name in names)
        self.instructions.append(Instruction(operation, operands, at.active, node, at.expression, names=tuple(names)))
        register = len(self.instructions) - 1
        (self.kept_apart if operation == "pool" else self.added_up).add(register)
        return register
