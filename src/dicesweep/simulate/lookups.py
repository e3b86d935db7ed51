"""Prepares a table so that each trial goes straight to its row, however many rows there are.

Rows that differ only in their numbers, such as `2d6 + 1` and `3d8 + 4`, share one pattern: `(a)d(b) + c`. The numbers
become columns, and the pattern is rolled once for all the trials that meet any of those rows.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.identity_keys import ByIdentity
from dicesweep.language import terms, tree
from dicesweep.simulate import integers
from dicesweep.simulate.integers import Integers

NO_ROW = -1


class RowPattern(NamedTuple):
    term: tree.Node
    columns: dict[str, Integers]  # for each name that stands for a number, its value in each row of this pattern


class IndexedRows:
    def __init__(self, lookup: terms.Lookup, shares_dice: bool) -> None:
        # The keys are cut into stretches, within each of which one row applies.
        lows, highs = np.array([(row.low, row.high + 1) for row in lookup.rows], np.int64).reshape(-1, 2).T
        self._starts = np.unique(np.concatenate([[-limits.NUMBER], lows, highs]))
        self._row_of_stretch = np.full(len(self._starts), NO_ROW)
        firsts, ends = self._starts.searchsorted(lows).tolist(), self._starts.searchsorted(highs).tolist()
        for place in reversed(range(len(lows))):  # the first row that holds a key wins
            self._row_of_stretch[firsts[place] : ends[place]] = place

        found: dict[object, tuple[int, tree.Node, list[list[int]]]] = {}
        self.pattern_of_row, self.place_in_pattern = np.zeros((2, len(lows)), np.intp)
        for position, row in enumerate(lookup.rows):
            numbers: list[int] = []
            pattern = _as_pattern(row.term, numbers, shares_dice)
            term = pattern or row.term
            number, _, alike = found.setdefault(term if pattern or shares_dice else position, (len(found), term, []))
            self.pattern_of_row[position], self.place_in_pattern[position] = number, len(alike)
            alike.append(numbers if pattern else [])
        self.patterns = [
            RowPattern(term, {_blank(n): integers.measured(column) for n, column in enumerate(np.array(alike).T)})
            for _, term, alike in found.values()
        ]

    def rows_for(self, keys: Integers, trials: int) -> Array:
        """Each trial's row, or `NO_ROW`."""
        if keys.high - keys.low < trials:  # it is less work to search for each possible key, once
            row_of_key = self._search(np.arange(keys.low, keys.high + 1))
            return row_of_key.take(np.subtract(keys.array(trials), keys.low, dtype=np.intp))
        return self._search(keys.array(trials))

    def _search(self, keys: Array) -> Array:
        return self._row_of_stretch.take(self._starts.searchsorted(keys, side="right") - 1)


def _blank(place: int) -> str:
    return f"number {place} of the row"  # no user's name holds a space


def _as_pattern(term: tree.Node, numbers: list[int], shares_dice: bool) -> tree.Node | None:
    """A sum of numbers and plain dice, with a name in place of each number, which is added to `numbers`.

    Anything else gives None. It might go wrong, and the error must then point into its own row's text.
    """
    match term:
        case tree.Number(number):
            numbers.append(number)
            return tree.Name(_blank(len(numbers) - 1))
        case terms.Quoted(inner):
            return _as_pattern(inner, numbers, shares_dice)
        case tree.Dice(tree.Number(count), tree.Number(sides), None, None, (), None) if shares_dice:
            if 0 <= count <= limits.DICE and 1 <= sides <= limits.SIDES:
                numbers += [count, sides]
                return replace(
                    term, count=tree.Name(_blank(len(numbers) - 2)), sides=tree.Name(_blank(len(numbers) - 1))
                )
        case tree.Arithmetic(_, rest) if all(link.symbol in "+-" for link in rest):
            operands = [_as_pattern(operand, numbers, shares_dice) for operand in term.operands]
            if all(operands) and max(map(abs, numbers)) <= limits.SIDES:
                return term.with_operands([operand for operand in operands if operand])
    return None


def indexed(lookup: terms.Lookup, shares_dice: bool) -> IndexedRows:
    """Unless it `shares_dice`, each row rolls its own, so that a player can tell which row a die came from."""
    return _indexed(ByIdentity([lookup.rows], lookup), shares_dice)


@lru_cache(maxsize=1024)
def _indexed(lookup: ByIdentity[terms.Lookup], shares_dice: bool) -> IndexedRows:
    return IndexedRows(lookup.value, shares_dice)
