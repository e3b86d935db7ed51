"""A policy in plain sentences, where it is simple enough to have some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.arrays import Array, distinct_rows
from dicesweep.engine.policy import BEST, CHOICE, GAIN
from dicesweep.writing import listed

_MOST_GROUPS = 400
_MOST_SENTENCES = 12
_MOST_BANDS = 4  # of one name's values, each with its own best option
_MOST_CASES = 3  # values of a second name, each with its own bands
_DEPENDS = -1


class _Column(NamedTuple):
    values: list[int | str]  # ascending
    codes: Array  # per row

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "_Column":
        values = pc.unique(column).sort()
        return cls(values.to_pylist(), pc.index_in(column, values).to_numpy())

    def where(self, rows: Array) -> "_Column":
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        return _Column([self.values[code] for code in present], codes)


class _Advice(NamedTuple):
    share: float  # of the situations that it settles
    words: str


def policy_in_words(table: pa.Table, axes: Sequence[str]) -> list[str]:
    """A sentence for each choice, said once for all the cells in which it holds."""
    cells_of: dict[str, list[str]] = defaultdict(list)
    groups = list(islice(_groups(table, axes), _MOST_GROUPS + 1))
    cells = {cell for cell, _ in groups}
    for cell, rows in groups[:_MOST_GROUPS]:
        cells_of[f"for {rows[CHOICE][0]}, {_advice(rows.drop_columns([*axes, CHOICE]))}."].append(cell)
    sentences = [
        "F" + sentence[1:] if len(set(own)) == len(cells) else f"With {_some_of(own)}: {sentence}"
        for sentence, own in cells_of.items()
    ]
    is_cut = len(sentences) > _MOST_SENTENCES or len(groups) > _MOST_GROUPS
    more = ["The policy table has the rest."] if is_cut else []
    return sentences[:_MOST_SENTENCES] + more


def _some_of(cells: list[str]) -> str:
    return "; or ".join(cells[:4]) + (f"; and in {len(cells) - 4:,} more cells" if len(cells) > 4 else "")


def _groups(table: pa.Table, axes: Sequence[str]) -> Iterator[tuple[str, pa.Table]]:
    """The rows of each choice in each cell, and that cell in words."""
    if not len(table):
        return
    keys = {name: _Column.of(table[name]) for name in (*axes, CHOICE)}
    varying = [name for name in axes if len(keys[name].values) > 1]
    changes = np.logical_or.reduce([np.diff(key.codes) != 0 for key in keys.values()]).nonzero()[0] + 1
    for start, stop in pairwise([0, *changes.tolist(), len(table)]):
        yield ", ".join(f"{name} = {table[name][start]}" for name in varying), table[start:stop]


def _advice(rows: pa.Table) -> str:
    is_yes_or_no = set(pc.unique(rows[BEST]).to_pylist()) <= {"yes", "no"}
    tied = pc.fill_null(pc.equal(rows[GAIN], 0), False)
    if pc.all(tied).as_py():
        return "the best option is never better than the next" if not is_yes_or_no else "it makes no difference"
    if is_yes_or_no:  # where the two are equally good, any advice is right
        rows = rows.filter(pc.invert(tied))
    best = _Column.of(rows[BEST])
    names = {n: _Column.of(rows[n]) for n in rows.column_names if n not in (BEST, GAIN) and not rows[n].null_count}
    whole = _by_one_name(best, names)
    if whole.share == 1:
        return whole.words
    for name, column in sorted(names.items(), key=lambda item: len(item[1].values)):
        if 1 < len(column.values) <= _MOST_CASES and (cases := _by_cases(best, names, name)):
            return cases
    if whole.share >= 0.5:
        return f"{whole.words}; otherwise it depends on more than that"
    varying = [name for name, column in names.items() if len(column.values) > 1]
    return f"there is no simple rule: look up {listed(varying)} in the policy table"


def _by_cases(best: _Column, names: dict[str, _Column], name: str) -> str:
    cases: dict[str, list[str]] = defaultdict(list)
    for code, value in enumerate(names[name].values):
        rows = names[name].codes == code
        advice = _by_one_name(best.where(rows), {n: c.where(rows) for n, c in names.items() if n != name})
        if advice.share < 1:
            return ""
        cases[advice.words].append(str(value))
    return "; ".join(f"where {name} is {' or '.join(values)}, {words}" for words, values in cases.items())


def _by_one_name(best: _Column, names: dict[str, _Column]) -> _Advice:
    if len(best.values) == 1:
        return _Advice(1, f"always choose {best.values[0]}")
    found = [way(best, name, column) for name, column in names.items() for way in (_by_faces, _by_bands)]
    return max(found, key=lambda advice: (advice.share, -len(advice.words)), default=_Advice(0, ""))


def _by_bands(best: _Column, name: str, column: _Column) -> _Advice:
    """As in "choose yes when the roll is 9 or less"."""
    pairs = distinct_rows([column.codes, best.codes], len(best.codes))[0]
    pick = np.zeros(len(column.values), int)
    pick[column.codes[pairs]] = best.codes[pairs]
    pick[np.bincount(column.codes[pairs]) > 1] = _DEPENDS
    is_text = isinstance(column.values[0], str)
    bands = [list(band) for _, band in groupby(range(len(pick)), lambda code: code if is_text else pick[code])]
    if len(bands) > _MOST_BANDS:
        return _Advice(0, "")
    clauses = [
        f"{best.values[pick[band[0]]]} when {name} is {_band(column.values, band[0], band[-1])}"
        for band in bands
        if pick[band[0]] != _DEPENDS
    ]
    return _Advice(float((pick[column.codes] != _DEPENDS).mean()), f"choose {', and '.join(clauses)}")


def _band(values: list[int | str], first: int, last: int) -> str:
    if first == last:
        return str(values[first])
    if first == 0:
        return f"{values[last]} or less"
    return f"{values[first]} or more" if last == len(values) - 1 else f"from {values[first]} to {values[last]}"


def _by_faces(best: _Column, name: str, column: _Column) -> _Advice:
    """As in "pick just the dice of the first throw that show 1, 2 or 3"."""
    picked, left = set[str](), set[str]()
    for row in distinct_rows([column.codes, best.codes], len(best.codes))[0]:
        hand, pick = column.values[column.codes[row]], str(best.values[best.codes[row]])
        if not isinstance(hand, str):
            return _Advice(0, "")
        rest = _dice_in(hand, hand)
        for die in _dice_in(pick, hand):
            if die not in rest:
                return _Advice(0, "")
            rest.remove(die)
            picked.add(die)
        left.update(rest)
    if picked & left:
        return _Advice(0, "")
    faces = " or ".join(listed(sorted(picked, key=lambda face: (len(face), face))).rsplit(" and ", 1))
    return _Advice(1, f"pick just the dice of {name} that show {faces}" if left else f"pick all of {name}")


def _dice_in(some: str, hand: str) -> list[str]:
    """Faces of several words are set apart by commas."""
    if some == "none":
        return []
    if "," in some or ("," in hand and some in hand.split(", ")) or " with " in some or " on d" in some:
        return some.split(", ")
    return some.split()
