"""A policy in plain sentences. Whoever follows them plays as well as the table does, and the game ends."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.writing import counted, listed
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, name_in_words
from dicesweep.results.answers.rerolls import RerollRows
from dicesweep.solve.choices.table import OfferedHands, PolicyRows

_MOST_SENTENCES = 12
_MOST_BANDS = 4  # of one name's values, each with its own best option
_MOST_CASES = 3  # values of a second name, each with its own bands
_MOST_CELLS_NAMED = 4
_DEPENDS, _ANY = -1, -2  # in place of an option's code


class _Column(NamedTuple):
    values: list[int | str]  # ascending
    codes: Array  # per row

    @classmethod
    def of(cls, column: Array) -> "_Column":
        values, codes = np.unique(column.astype(str) if column.dtype == object else column, return_inverse=True)
        return cls(values.tolist(), codes)

    def where(self, rows: Array) -> "_Column":
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        return _Column([self.values[code] for code in present], codes)


class _Situations(NamedTuple):
    """Some rows of one side's policy for one choice."""

    names: dict[str, _Column]
    best: _Column
    is_free: Array  # per row: any option that another row has will do as well
    hands: OfferedHands | None

    def where(self, rows: Array) -> "_Situations":
        names = {name: column.where(rows) for name, column in self.names.items()}
        return _Situations(names, self.best.where(rows), self.is_free[rows], self.hands)


class _Advice(NamedTuple):
    share: float  # of the situations that it settles
    words: str


_NO_ADVICE = _Advice(0, "")


class PolicyWords:
    """It is given each cell's policy in turn, and says each sentence once for all the cells in which it holds."""

    def __init__(self, study: Study) -> None:
        self.words = Words(study)
        self.cells_of: dict[tuple[str, bool, str], list[int]] = defaultdict(list)  # by choice, side and advice
        self.rerolls: set[RerollRows] = set()

    def add(self, position: int, rows: PolicyRows) -> None:
        choice = f"{rows.choice} ({rows.turn or f'branch {rows.branch}'})" if rows.branch else rows.choice
        if rows.hands and rows.hands.are_rerolled:
            self.rerolls.add(RerollRows(rows.choice, rows.branch, rows.hands.name))
        names = {name: _Column.of(column) for name, column in rows.situations.items()}
        situations = _Situations(names, _Column.of(rows.best), rows.is_free, rows.hands)
        for is_theirs in np.unique(rows.is_theirs).tolist():
            self.cells_of[choice, is_theirs, _advice(situations.where(rows.is_theirs == is_theirs))].append(position)

    def sentences(self) -> list[str]:
        cells = sorted({cell for own in self.cells_of.values() for cell in own})
        contested = {choice for choice, is_theirs, _ in self.cells_of if is_theirs}
        sentences = []
        for (choice, is_theirs, advice), own in list(self.cells_of.items())[:_MOST_SENTENCES]:
            side = " on the opponent's side" if is_theirs else " on your side" if choice in contested else ""
            opening = "For" if len(own) == len(cells) else f"With {_some_cells(self.words, own, cells)}: for"
            sentences.append(f"{opening} {name_in_words(choice)}{side}, {advice}.")
        return sentences + (["The policy table has the rest."] if len(self.cells_of) > _MOST_SENTENCES else [])


def _some_cells(words: Words, some: Sequence[int], cells: Sequence[int]) -> str:
    """Tells some cells from the rest, by their axes. Both are given by ascending positions."""
    grid = words.grid
    levels = {name: grid.codes(name, np.array(cells)) for name in grid.columns}
    levels = {name: codes for name, codes in levels.items() if np.ptp(codes)}
    is_own = np.isin(cells, some)
    within = {name: np.isin(codes, codes[is_own]) for name, codes in levels.items()}
    if (np.logical_and.reduce(list(within.values())) == is_own).all():  # each axis can be described by itself
        telling = [name for name in levels if not within[name].all()]
        phrases = [_some_values(words, name, levels[name], within[name]) for name in telling]
        if all(phrases):
            return ", ".join(phrases)
    named = [words.describe({name: grid.shown_at(at)[name] for name in levels}) for at in some[:_MOST_CELLS_NAMED]]
    more = f"; and in {counted(len(some) - len(named), 'more case')} in the policy table" if some[len(named) :] else ""
    return "; or ".join(named) + more


def _some_values(words: Words, name: str, levels: Array, is_own: Array) -> str:
    """Words some values of an axis, as in "n from 1 to 135". Gives nothing if they are too many to name."""
    grid = words.grid
    own, every = (
        [grid.columns[name].shown[level] for level in np.unique(codes).tolist()] for codes in (levels[is_own], levels)
    )
    if len(own) > 2 and grid.is_number(name) and None not in own:
        low, *_, high = sorted(own, key=lambda value: float(value or 0))
        if sum(value is not None and float(low or 0) <= float(value) <= float(high or 0) for value in every) == len(
            own
        ):
            return f"{words.title(name)} from {words.tick(name, low, {})} to {words.tick(name, high, {})}"
    if len(own) > _MOST_CELLS_NAMED:
        return ""
    if grid.is_number(name) and None not in own:
        return words.with_number(name, " or ".join(words.tick(name, value, {}) for value in own))
    return " or ".join(words.phrase(name, value, {}) for value in own)


def _advice(situations: _Situations) -> str:
    if situations.is_free.all():
        return "it makes no difference"
    whole = _by_one_name(situations)
    if whole.share == 1:
        return whole.words
    for name, column in sorted(situations.names.items(), key=lambda item: len(item[1].values)):
        if 1 < len(column.values) <= _MOST_CASES and (cases := _by_cases(situations, name)):
            return cases
    if whole.share >= 0.5:
        return f"{whole.words}; otherwise see the policy table"
    varying = [name_in_words(name) for name, column in situations.names.items() if len(column.values) > 1]
    return f"there is no simple rule: look up {listed(varying)} in the policy table"


def _by_cases(situations: _Situations, name: str) -> str:
    cases: dict[str, list[str]] = defaultdict(list)
    column = situations.names[name]
    for code, value in enumerate(column.values):
        advice = _by_one_name(situations.where(column.codes == code))
        if advice.share < 1:
            return ""
        cases[advice.words].append(str(value))
    return "; ".join(
        f"where {name_in_words(name)} is {' or '.join(values)}, {words}" for words, values in cases.items()
    )


def _by_one_name(situations: _Situations) -> _Advice:
    """The advice that settles most, and then the shortest."""
    return max(_candidates(situations), key=lambda advice: (advice.share, -len(advice.words)), default=_NO_ADVICE)


def _candidates(situations: _Situations) -> Iterator[_Advice]:
    best, is_free = situations.best, situations.is_free
    picks = [best.codes, np.where(is_free, _ANY, best.codes)] if is_free.any() and not is_free.all() else [best.codes]
    for codes in picks:
        if len(needed := np.unique(codes[codes != _ANY])) == 1:
            yield _Advice(1, f"always choose {best.values[needed[0]]}")
            return
    if situations.hands:
        yield _by_faces(best, situations.names[situations.hands.name], situations.hands)
    for codes in picks:
        yield from (_by_bands(_Column(best.values, codes), name, column) for name, column in situations.names.items())


def _by_bands(best: _Column, name: str, column: _Column) -> _Advice:
    """Advises by ranges of one name's values, as in "choose yes when the roll is 9 or less"."""
    pick = _pick_by_value(best, column)
    is_text = isinstance(column.values[0], str)
    bands = [list(band) for _, band in groupby(range(len(pick)), lambda code: code if is_text else pick[code])]
    if len(bands) > _MOST_BANDS:
        return _NO_ADVICE
    clauses = [
        f"{best.values[pick[band[0]]]} when {name_in_words(name)} is {_band(column.values, band[0], band[-1])}"
        for band in bands
        if pick[band[0]] != _DEPENDS
    ]
    return _Advice(float((pick[column.codes] != _DEPENDS).mean()), f"choose {', and '.join(clauses)}")


def _pick_by_value(best: _Column, column: _Column) -> Array:
    """The one option that suits all the rows of each value. A value that any option suits joins its neighbour."""
    matters = best.codes != _ANY
    values, options = column.codes[matters], best.codes[matters]
    least, most = np.full(len(column.values), len(best.values)), np.full(len(column.values), _ANY)
    np.minimum.at(least, values, options)
    np.maximum.at(most, values, options)
    settled = (most != _ANY).nonzero()[0]
    neighbour = settled[(settled.searchsorted(np.arange(len(most)), "right") - 1).clip(0)]
    return np.where(least == most, most, _DEPENDS)[neighbour]


def _band(values: list[int | str], first: int, last: int) -> str:
    if first == last:
        return str(values[first])
    if first == 0:
        return f"{values[last]} or less"
    return f"{values[first]} or more" if last == len(values) - 1 else f"from {values[first]} to {values[last]}"


def _by_faces(best: _Column, offered: _Column, hands: OfferedHands) -> _Advice:
    """Advises by the faces that the dice show, as in "reroll just the dice of first that show 1, 2 or 3"."""
    picked, left = set[str](), set[str]()
    for row in distinct_rows([offered.codes, best.codes], len(best.codes))[0]:
        hand, pick = (hands.faces[str(column.values[column.codes[row]])] for column in (offered, best))
        picked.update(pick)
        left.update(hand - pick)
    if picked & left:
        return _NO_ADVICE
    verb = "reroll" if hands.are_rerolled else "pick"
    if not left:
        return _Advice(1, f"{verb} all of {name_in_words(hands.name)}")
    *others, last = (_face_in_words(face) for face in sorted(picked, key=_face_order))
    faces = f"{', '.join(others)} or {last}" if others else last
    return _Advice(1, f"{verb} just the dice of {name_in_words(hands.name)} that show {faces}")


def _face_order(face: str) -> tuple[float, str]:
    number = re.search(r"-?[0-9]+", face)
    return int(number[0]) if number else math.inf, face


def _face_in_words(face: str) -> str:
    """The table writes the faces that no rule tells apart as a range: `..4`, `2..3` or `5..`."""
    face = re.sub(r"^\.\.(-?[0-9]+)", r"\1 or less", face)
    face = re.sub(r"^(-?[0-9]+)\.\.(-?[0-9]+)", r"\1 to \2", face)
    return re.sub(r"^(-?[0-9]+)\.\.", r"\1 or more", face)
