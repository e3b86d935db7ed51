"""Finds the distributions that moved where their means did not.

Two are compared by their chances of "this value or less", as in the Kolmogorov–Smirnov test. A joint's pairs have no
order, so each one's own chance is compared. The tables may have tens of rows for each of a million cells, so they are
read a stretch of cells at a time.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array, row_keys
from dicesweep.config.study.study import JOINT
from dicesweep.language.rules.measures import packed, unpacked
from dicesweep.language.rules.outputs import Output
from dicesweep.results.changes.cells import NOWHERE, CellMatch, runs_in
from dicesweep.results.changes.noise import Measured, critical_z, have_moved
from dicesweep.results.changes.stored import StudyTables, numbers_in
from dicesweep.results.statistics import tails

_ROWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class DistributionChange:
    """Where one variable's distribution moved. Each array has an item for each pair of cells in which it did."""

    output: Output
    pairs: Array
    values: Array  # at which the chance of that value or less moved most. A joint's are packed pairs
    before: Measured  # that chance
    after: Measured

    @property
    def largest(self) -> int:
        """Gives the place, in these arrays, of the first of the largest moves."""
        sizes = np.abs(self.after.value - self.before.value)
        return int((sizes >= sizes.max() * (1 - 1e-9)).argmax())

    @property
    def weight(self) -> float:
        return float(np.abs(self.after.value - self.before.value).max())


def pair_in_words(joint: Output, value: int) -> str:
    """Gives "hits 2, crits 1"."""
    numbers = zip(joint.members, unpacked(np.array(value)), strict=True)
    return ", ".join(f"{member.title} {number:,}".replace(" -", " −") for member, number in numbers)


class _Rows(NamedTuple):
    """Rows of one version's table. Those of one distribution stand together, in the order of their values."""

    owner: Array  # the number of the pair of cells, times the number of variables, plus the number of the variable
    value: Array
    chance: Array
    trials: Array  # NaN where the row does not tell
    beyond: Array  # the exact chance of a greater value, whether or not the table goes on to list it

    def at(self, places: Array) -> "_Rows":
        return _Rows(*(column[places] for column in self))


def _joined(parts: Iterable[_Rows]) -> _Rows:
    no_rows = np.zeros((len(_Rows._fields), 0), np.int64)
    return _Rows(*map(np.concatenate, zip(no_rows, *parts, strict=True)))


class _RowReader:
    """Reads the wanted distributions of one version. `wanted` has a row for each pair, and a column each variable."""

    def __init__(self, side: StudyTables, match: CellMatch, outputs: Sequence[Output], wanted: Array) -> None:
        self.side, self.match, self.wanted = side, match, wanted
        self.variables = pa.array([output.name for output in outputs])
        self.table = JOINT if outputs[0].members else "distribution"
        self.sizes = side.part_sizes(self.table)
        self._axes = [axis for axis in side.axes if axis in match.axes]
        self._spans: dict[int, range] = {}  # for each part that has been read, the owners that it may hold
        self._latest: dict[int, _Rows] = {}

    def between(self, owners: range) -> _Rows:
        """Gives the rows of these owners. If both versions are in one order, each part is read just once."""
        found, last_owner = [], -1
        for part in range(len(self.sizes)):
            if last_owner >= owners.stop + len(self.variables) and self.match.keeps_order:
                break
            span = self._spans.get(part)
            if span is None or (span.start < owners.stop and owners.start < span.stop):
                rows = self._part(part)
                found.append(rows.at((rows.owner >= owners.start) & (rows.owner < owners.stop)))
            last_owner = max(last_owner, self._spans[part].stop - 1)
        return _joined(found)

    def _part(self, part: int) -> _Rows:
        if part not in self._latest:
            rows = self.read(part)
            self._latest = {part: rows}
            self._spans[part] = range(rows.owner.min(), rows.owner.max() + 1) if len(rows.owner) else range(0)
        return self._latest[part]

    def read(self, part: int) -> _Rows:
        is_joint = self.table == JOINT
        name, *values = (JOINT, "first_value", "second_value") if is_joint else ("variable", "value")
        numbers = ["exact", "exact" if is_joint else "at_least"] if self.side.is_exact else ["simulated", "observed"]
        table = self.side.read_part(self.table, part, [*self._axes, name, *values, *dict.fromkeys(numbers)])
        pair = self.match.pairs.find(self.match.keys(self.side, table))
        variable = pc.index_in(table[name], self.variables).fill_null(NOWHERE).to_numpy()
        chance, other = (numbers_in(table[column]) for column in numbers)
        kept = (pair != NOWHERE) & (variable != NOWHERE) & self.wanted[pair, variable] & ~np.isnan(chance)
        chance, other = chance[kept], other[kept]
        if self.side.is_exact:
            trials, beyond = np.full(len(chance), np.nan), other - chance
        else:
            trials, beyond = other / np.where(chance > 0, chance, np.nan), np.zeros(len(chance))
        owner = pair[kept] * len(self.variables) + variable[kept]
        columns = [table[column].to_numpy()[kept] for column in values]
        return _Rows(owner, packed(*columns) if is_joint else columns[0], chance, trials, beyond)


def compare_distributions(match: CellMatch, wanted: Mapping[Output, Array]) -> list[DistributionChange]:
    """Compares each of some variables, or of some joints, in the pairs of cells for which its array is true."""
    if not any(pairs.any() for pairs in wanted.values()):
        return []
    outputs, flags = list(wanted), np.column_stack(list(wanted.values()))
    old, new = (_RowReader(side, match, outputs, flags) for side in (match.before, match.after))
    rows = sum(old.sizes) + sum(new.sizes)
    step, z = max(1, flags.size * _ROWS_AT_ONCE // max(rows, 1)), critical_z(rows)
    stretches = (range(start, start + step) for start in range(0, flags.size, step))
    found = [_largest_moves(old.between(some), new.between(some), match, z, old.table == JOINT) for some in stretches]
    owner, value, *numbers = map(np.concatenate, zip(*found, strict=True))
    before, after = _chances(match.before, *numbers[:2]), _chances(match.after, *numbers[2:])
    pair, variable = np.divmod(owner, len(outputs))
    return [
        DistributionChange(output, pair[own], value[own], before.at(own), after.at(own))
        for number, output in enumerate(wanted)
        if (own := variable == number).any()
    ]


def _chances(side: StudyTables, chance: Array, trials: Array) -> Measured:
    """The spread is given as 1, which is the size of the sum that such a chance is a part of."""
    return Measured(chance, np.ones(len(chance)), None if side.is_exact else trials)


def _largest_moves(old: _Rows, new: _Rows, match: CellMatch, z: float, is_joint: bool) -> tuple[Array, ...]:
    """Gives the owners that moved, the value at which each moved most, and each version's chance and trials there."""
    old, new = _without_the_identical(old, new)
    both = _joined([old, new])
    _, firsts, place = np.unique(row_keys([both.owner, both.value], len(both.owner)), True, True)
    owner, value = both.owner[firsts], both.value[firsts]
    starts, sizes = runs_in(owner)
    is_comparable, columns = np.ones(len(owner), bool), []
    for rows, places in ((old, place[: len(old.owner)]), (new, place[len(old.owner) :])):
        chance, trials, is_listed = np.zeros(len(owner)), np.full(len(owner), np.nan), np.zeros(len(owner))
        chance[places], trials[places], is_listed[places] = rows.chance, rows.trials, 1
        columns += [chance if is_joint else tails(chance, sizes)[1]]
        columns += [np.fmax.reduceat(trials, starts).repeat(sizes) if len(owner) else trials]
        is_past_the_end = (tails(is_listed, sizes)[0] == 0) & np.isin(owner, _stopped_early(rows))
        is_comparable &= np.isin(owner, rows.owner) & ~is_past_the_end
    before, after = _chances(match.before, *columns[:2]), _chances(match.after, *columns[2:])
    moved = (have_moved(before, after, True, z) & is_comparable).nonzero()[0]
    gaps = np.abs(after.value - before.value)[moved].round(12)
    moved = moved[np.lexsort((-gaps, owner[moved]))]
    largest = moved[runs_in(owner[moved])[0]]
    return owner[largest], value[largest], *(column[largest] for column in columns)


def _without_the_identical(old: _Rows, new: _Rows) -> tuple[_Rows, _Rows]:
    """Spares the sorting of the usual case, in which both versions list the same rows and few of them differ."""
    if not (np.array_equal(old.owner, new.owner) and np.array_equal(old.value, new.value)):
        return old, new
    differs = np.isin(old.owner, old.owner[old.chance != new.chance])
    return old.at(differs), new.at(differs)


def _stopped_early(rows: _Rows) -> Array:
    """Gives the owners whose rows end with some chance still to come, as those of a very long game may."""
    starts, sizes = runs_in(rows.owner)
    last = starts + sizes - 1
    return rows.owner[last][rows.beyond[last] > 1e-12]


def distribution_in(side: StudyTables, match: CellMatch, variable: Output, pair: int) -> tuple[Array, Array]:
    """Gives one variable's values in one pair's cell, and their chances."""
    reader = _RowReader(side, match, [variable], wanted=(np.arange(len(match)) == pair)[:, None])
    parts = dropwhile(lambda rows: not len(rows.owner), map(reader.read, range(len(reader.sizes))))
    rows = _joined(takewhile(lambda rows: len(rows.owner), parts))
    return rows.value, rows.chance
