"""A flat list of simple operations, which a rule's statements are translated into.

Each instruction's result has a register of its own, which is its place in the list (static single assignment):

    hit: d20 + bonus >= 12        1 number 20    2 roll 1    3 name bonus    4 + 2 3    5 number 12    6 >= 4 5

Register 0 marks the batch's active trials. There are no jumps: both branches of an `if` are worked out in every trial,
and `select` takes one. That is less work than picking out the trials that need each, so long as the work is cheap:
sums, tests and the totals of numbered dice. Any other term, such as a pool, a draw or a long table, stays whole,
as a `total` or `pool` instruction for the roller.

Where some trials are watched, a `note` follows each roll and each statement. It writes in their logs.
"""

from collections.abc import MutableMapping, Sequence
from typing import NamedTuple

from dicesweep.language import tree
from dicesweep.language.statements import Naming, Statement, Update

FOR_THE_ROLLER = ("total", "pool")
# These are done even if nothing reads their result, as they may find a fault.
_ALWAYS_DONE = (*FOR_THE_ROLLER, "*", "/", "%", "count", "sides", "has a row", "pause")


class Instruction(NamedTuple):
    operation: str
    operands: tuple[int, ...]  # registers
    active: int  # the register that marks the trials which come this way. Faults in the others are ignored
    node: tree.Node  # the node and the expression are where an error points
    expression: tree.Expression
    number: int = 0  # what a `number` is, how many rows a table has, or a `roll`'s dice unless an operand counts them
    names: tuple[str, ...] = ()  # what a `name` reads, or what the roller is to call the operands
    numbers: Sequence[int] = ()  # what a `column` holds, which `rows` are wanted, or the heights in a `stack`
    about: Naming | Update | None = None  # for a `note`, unless it is about a roll


class Translation(NamedTuple):
    instructions: dict[int, Instruction]  # by register, in order; those that nothing needs are left out
    results: list[int]
    unread: set[int]  # the registers that come from rolls which no result depends on. A log leaves them out
    effort: int  # how many instructions the results need, which is the same whether or not any trial is watched


class Context(NamedTuple):
    names: MutableMapping[str, int]  # the register of each name that has been set
    active: int
    expression: tree.Expression


class Request(NamedTuple):
    """What to translate."""

    statements: Sequence[Statement]
    results: Sequence[tree.Expression]  # worked out after the statements
    as_totals: bool  # otherwise a result that is a pool stays one
    given_pools: bool  # whether a name that the statements do not set may hold a pool
    rerolls: bool  # whether even a single die must remember how it was rolled
    is_watched: bool


class _Place(NamedTuple):
    table: int  # its register
    height: int
    row: int


class InstructionList:
    """The instructions so far, and what is known of their registers."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.instructions: list[Instruction] = []
        self.given: dict[str, int] = {}  # the register of each name that comes from outside
        self.kept_apart: set[int] = set()  # the registers that may hold a pool
        self.added_up: set[int] = set()  # those that may hold the total of what would have been one
        self.places: dict[int, _Place] = {}  # those whose numbers are also a row of some table

    def emit(
        self,
        operation: str,
        operands: Sequence[int],
        node: tree.Node,
        at: Context,
        number: int = 0,
        numbers: Sequence[int] = (),
    ) -> int:
        self.instructions.append(
            Instruction(operation, tuple(operands), at.active, node, at.expression, number, (), numbers)
        )
        return len(self.instructions) - 1

    def note(self, operands: Sequence[int], node: tree.Node, at: Context, about: Naming | Update | None) -> None:
        if self.request.is_watched:
            self.instructions.append(Instruction("note", tuple(operands), at.active, node, at.expression, about=about))

    def where(self, holds: int, node: tree.Node, at: Context) -> Context:
        return Context(at.names, self.emit("and", (at.active, holds), node, at), at.expression)

    def may_be_pool(self, register: int) -> bool:
        return register in self.kept_apart or register in self.added_up

    def forget_from(self, start: int) -> None:
        forgotten = range(start, len(self.instructions))
        del self.instructions[start:]
        self.kept_apart.difference_update(forgotten)
        self.added_up.difference_update(forgotten)
        self.places = {own: place for own, place in self.places.items() if max(own, place.table) < start}
        self.given = {name: register for name, register in self.given.items() if register < start}

    def from_outside(self, node: tree.Name, at: Context) -> int:
        if node.name not in self.given:
            self.given[node.name] = len(self.instructions)
            self.instructions.append(Instruction("name", (), 0, node, at.expression, names=(node.name,)))
            if self.request.given_pools:
                self.kept_apart.add(self.given[node.name])
        return self.given[node.name]

    def rows_of(self, table: int, height: int, node: tree.Node, at: Context) -> list[int]:
        """Give each row of a table a register of its own."""
        registers = [self.emit("row", (table,), node, at, height, [row]) for row in range(height)]
        self.places |= {register: _Place(table, height, row) for row, register in enumerate(registers)}
        return registers

    def stacked(self, registers: Sequence[int], node: tree.Node, at: Context) -> int:
        """A table with these rows. Those that lie together in another table are taken from it in one piece."""
        pieces: list[tuple[_Place, list[int]]] = []
        for place in (self.places.get(register, _Place(register, 1, 0)) for register in registers):
            if pieces and pieces[-1][0].table == place.table and pieces[-1][1][-1] + 1 == place.row:
                pieces[-1][1].append(place.row)
            else:
                pieces.append((place, [place.row]))
        parts = [
            table if len(rows) == height else self.emit("rows", (table,), node, at, height, rows)
            for (table, height, _), rows in pieces
        ]
        if not parts[1:]:
            return parts[0]
        stack = self.emit("stack", parts, node, at, numbers=[len(rows) for _, rows in pieces])
        self.places |= {register: _Place(stack, len(registers), row) for row, register in enumerate(registers)}
        return stack

    def translation(self, results: list[int]) -> Translation:
        """Just what is needed. No note is kept that would need another roll, so watching changes no die."""
        instructions = self.instructions
        read, unread = _needed_for(results, instructions), set[int]()
        wanted = list(results)
        for register, (operation, operands, active, *_) in enumerate(instructions):
            is_an_unread_roll = operation in (*FOR_THE_ROLLER, "roll") and register not in read
            if is_an_unread_roll or (unread and not unread.isdisjoint((active, *operands))):
                unread.add(register)
            if operation in _ALWAYS_DONE or (operation == "note" and register not in unread):
                wanted.append(register)
        needed = sorted(_needed_for(wanted, instructions))
        return Translation({register: instructions[register] for register in needed}, results, unread, len(read))


def _needed_for(registers: Sequence[int], instructions: Sequence[Instruction]) -> set[int]:
    needed = set(registers)
    for register in reversed(range(len(instructions))):
        if register in needed:
            needed.add(instructions[register].active)
            needed.update(instructions[register].operands)
    return needed
