"""Writes the steps of one instruction, with the checks for any fault that its operands' bounds do not rule out."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, terms
from dicesweep.simulate.integers import type_for
from dicesweep.simulate.routines import dice, tables
from dicesweep.simulate.routines.arithmetic import TESTS, ArithmeticWriter
from dicesweep.simulate.routines.instructions import Instruction
from dicesweep.simulate.routines.steps import BOOL, TRIALS_SLOT, Operand, known

_OF_ROWS = {
    "min of rows": np.minimum,
    "max of rows": np.maximum,
    "and of rows": np.minimum,
    "or of rows": np.maximum,
    "one of rows": np.bitwise_or,  # all the others are 0
}


def write(writer: ArithmeticWriter, instruction: Instruction, operands: Sequence[Operand], active: Operand) -> Operand:
    """Write the steps of one instruction, and give its result."""

    def guarded(is_wrong: Operand, problem: str, number: Operand, instead: int = 0) -> Operand:
        """Refuse a fault in an active trial. An idle trial gets a harmless number instead."""
        _refuse_if(writer, writer.all_of([is_wrong, active]), problem, instruction)
        return writer.select(is_wrong, known(instead), number)

    def within(low: int, high: int, number: Operand, too_low: str, too_high: str) -> Operand:
        if low <= number.low and number.high <= high:
            return number
        safe = max(0, low)
        number = guarded(writer.compare("<", number, known(low)), too_low, number, safe)
        number = guarded(writer.compare(">", number, known(high)), too_high, number, safe)
        return number._replace(low=max(low, number.low), high=min(high, number.high))

    match instruction.operation, operands:
        case "number", []:
            return known(instruction.number)
        case "copy", [number]:
            return number
        case symbol, [left, right] if symbol in TESTS:
            return writer.compare(symbol, left, right)
        case "+" | "-" as symbol, [left, right]:
            result = writer.add(left, right) if symbol == "+" else writer.subtract(left, right)
        case "*", [left, right]:
            if left.largest * right.largest > 2 * limits.NUMBER:  # it might not even fit in eight bytes
                left = guarded(writer.is_far_past_the_limit(left, right), faults.OVERFLOW, left)
            result = writer.multiply(left, right)
        case "/" | "%" as symbol, [left, right]:
            right = guarded(writer.compare("==", right, known(0)), faults.DIVISION, right, instead=1)
            return writer.divide(left, right) if symbol == "/" else writer.remainder(left, right)
        case "and", [*tests]:
            return writer.all_of(tests)
        case "or", [*tests]:
            return writer.any_of(tests)
        case "not", [number]:
            return writer.compare("==", number, known(0))
        case "select", [holds, yes, no]:
            return writer.select(writer.truth(holds), yes, no)
        case "min", [*numbers]:
            return reduce(partial(writer.extreme, min), numbers)
        case "max", [*numbers]:
            return reduce(partial(writer.extreme, max), numbers)
        case "abs", [number]:
            either = writer.extreme(max, number, writer.subtract(known(0), number))
            return either._replace(low=max(0, either.low))
        case "count", [count]:
            return within(0, limits.DICE, count, faults.NEGATIVE_DICE, faults.TOO_MANY_DICE)
        case "sides", [sides]:
            return within(1, limits.SIDES, sides, faults.NO_SIDES, faults.TOO_MANY_SIDES)
        case "is in the row", [key] if isinstance(row := instruction.node, terms.Row):
            return tables.is_among(writer, key, [(row.low, row.high)])
        case "has a row", [key] if isinstance(lookup := instruction.node, terms.Lookup):
            return _refuse_other_keys(writer, key, lookup, active, instruction)
        case "lookup", [key, *results] if isinstance(lookup := instruction.node, terms.Lookup):
            worked_out = iter(results)
            given = (next(worked_out) if (plain := row.number) is None else known(plain) for row in lookup.rows)
            return tables.lookup(
                writer, key, [(row.low, row.high, own) for row, own in zip(lookup.rows, given, strict=True)]
            )
        case "column", []:
            return tables.column(writer, tuple(instruction.numbers))
        case "row" | "rows" as operation, [table]:
            first, last = instruction.numbers[0], instruction.numbers[-1]
            return tables.rows(
                writer, table, instruction.number, first if operation == "row" else slice(first, last + 1)
            )
        case "stack", [*parts]:
            return tables.stack(writer, parts, instruction.numbers)
        case "+ of rows", [table]:
            result = tables.reduced(writer, np.add, table, instruction.number, times=instruction.number)
        case operation, [table] if operation in _OF_ROWS:
            is_a_test = operation in ("and of rows", "or of rows")
            return tables.reduced(
                writer, _OF_ROWS[operation], writer.truth(table) if is_a_test else table, instruction.number
            )
        case "roll", [sides, *count]:
            return dice.roll(writer, instruction, count[0] if count else known(instruction.number), sides, active)
        case _:
            raise TypeError(f"there is no instruction {instruction.operation!r}")
    return within(-limits.NUMBER, limits.NUMBER, result, faults.OVERFLOW, faults.OVERFLOW)


def _refuse_if(writer: ArithmeticWriter, is_wrong: Operand, problem: str, instruction: Instruction) -> None:
    def check(wrong: Array, _: object) -> None:
        if np.count_nonzero(wrong):
            raise instruction.expression.error(problem, instruction.node.at)

    if is_wrong.high:
        writer.always_done.add(writer.call(check, writer.as_type(BOOL, is_wrong), TRIALS_SLOT))


def _refuse_other_keys(
    writer: ArithmeticWriter, key: Operand, lookup: terms.Lookup, active: Operand, at: Instruction
) -> Operand:
    def check(wrong: Array, keys: Array) -> None:
        if np.count_nonzero(wrong):
            raise at.expression.error(lookup.if_none.format(int(keys[wrong].min())), lookup.at)

    has_a_row = tables.is_among(writer, key, [(row.low, row.high) for row in lookup.rows])
    if (is_wrong := writer.all_of([writer.compare("==", has_a_row, known(0)), active])).high:
        keys = writer.in_full(type_for(key.low, key.high), key)
        writer.always_done.add(writer.call(check, writer.in_full(BOOL, is_wrong), keys))
    return has_a_row
