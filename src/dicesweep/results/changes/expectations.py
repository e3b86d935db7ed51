"""Finds the expectations that broke, or were mended."""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, VERDICT_COLUMN, Expectation
from dicesweep.results.answers.verdicts import BROKEN, HOLDS, UNSURE, Verdict, verdicts_in
from dicesweep.results.changes.cells import NOWHERE, CellMatch, CellValues, KeyIndex
from dicesweep.results.changes.noise import beyond_rounding
from dicesweep.results.changes.stored import StudyTables, numbers_in

Turn = Literal["broke", "new", "mended", "doubted", "still broken"]  # a new one is told of only if it is broken
_MOST_NAMED = 5


class TurnedCase(NamedTuple):
    """A case whose verdict changed, with the value that the expectation tests there."""

    cell: CellValues
    before: float
    after: float


class ExpectationChange(NamedTuple):
    expectation: Expectation
    turn: Turn
    verdict: Verdict  # as it is now
    turned: int = 0  # how many cases broke or, if none did, were mended
    already_broken: int = 0  # how many others are broken now
    cases: int = 0
    largest: tuple[TurnedCase, ...] = ()  # those of the turned cases whose values moved most


def verdicts_of(side: StudyTables) -> dict[str, Verdict]:
    verdicts = verdicts_in(side.schema(EXPECTED)) if EXPECTED in side.tables else []
    return {verdict.name: verdict for verdict in verdicts}


def compare_expectation(expectation: Expectation, match: CellMatch, has_cause: bool) -> ExpectationChange | None:
    """Compares an expectation with the old one of its name, if there is one.

    Luck alone can settle an unsure case, or unsettle one. So that counts only if something else changed, as
    `has_cause` says.
    """
    was, now = verdicts_of(match.before).get(expectation.name), verdicts_of(match.after)[expectation.name]
    if was is None:
        return ExpectationChange(expectation, "new", now) if now.verdict == BROKEN else None
    if now.verdict == UNSURE and was.verdict != UNSURE and has_cause:
        return ExpectationChange(expectation, "doubted", now)
    if now.verdict == UNSURE or BROKEN not in (was.verdict, now.verdict):
        return None
    old, new = (_cases(side, expectation) for side in (match.before, match.after))
    partners = _partners(old, new, match)

    def had(verdict: str) -> Array:
        """A case with no partner is new, and had no verdict. But if none has one, the test itself is another."""
        if (partners == NOWHERE).all():
            return np.full(len(new), was.verdict == verdict)
        return np.append(_have(old, verdict), False)[partners]

    is_broken = _have(new, BROKEN)
    broke = is_broken & ~had(BROKEN) & (has_cause | ~had(UNSURE))
    turn: Turn = "broke" if broke.any() else "mended" if now.verdict == HOLDS else "still broken"
    turned = broke if broke.any() else _have(new, HOLDS) & had(BROKEN)
    before, after = np.append(numbers_in(old["value"]), np.nan)[partners], numbers_in(new["value"])
    rows = (turned & beyond_rounding(before, after) & ~np.isnan(before + after)).nonzero()[0]
    rows = rows[(-np.abs(after - before)[rows]).round(12).argsort(kind="stable")[:_MOST_NAMED]]
    values = zip(rows.tolist(), before[rows].tolist(), after[rows].tolist(), strict=True)
    largest = tuple(TurnedCase(match.values_at(new, row), was, now) for row, was, now in values)
    return ExpectationChange(
        expectation, turn, now, int(turned.sum()), int((is_broken & ~broke).sum()), len(new), largest
    )


def _cases(side: StudyTables, expectation: Expectation) -> pa.Table:
    rows = side.read(EXPECTED)
    return rows.filter(pc.equal(rows[EXPECT_COLUMN], expectation.name))


def _have(cases: pa.Table, verdict: str) -> Array:
    return pc.equal(cases[VERDICT_COLUMN], verdict).to_numpy()


def _partners(old: pa.Table, new: pa.Table, match: CellMatch) -> Array:
    """Gives the old row of each new case, or NOWHERE. An axis along which the test cannot vary is null throughout."""
    sides = ((match.before, old), (match.after, new))
    axes = [
        axis
        for axis in match.axes
        if any(axis in side.axes and rows[axis].null_count < len(rows) for side, rows in sides)
    ]
    return KeyIndex(match.keys(match.before, old, axes)).find(match.keys(match.after, new, axes))
