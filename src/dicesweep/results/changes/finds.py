"""Finds the answers of `find` that changed."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import FIND_COLUMN, FOUND, Find
from dicesweep.results.changes.cells import NOWHERE, CellMatch, CellValues, KeyIndex
from dicesweep.results.changes.stored import StudyTables

_MOST_NAMED = 50


class NewAnswer(NamedTuple):
    case: CellValues  # on the axes that the find does not vary
    before: CellValues  # on those that it does. Empty if no value qualified
    after: CellValues


class FindChange(NamedTuple):
    find: Find
    answers: list[NewAnswer]  # the first few that changed
    changed: int
    compared: int


def compare_find(find: Find, match: CellMatch, moved: Array, is_repeatable: bool) -> FindChange | None:
    """Compares a find that both versions have, and that varies the same axes in each.

    A tie goes to the first in the grid's order, and a close race to the luck of a simulation. So another winner counts
    only if it or the old one has `moved` (given for each pair of cells), came or went, or if the search
    `is_repeatable`, so that neither order nor luck can be the cause.
    """
    others = [axis for axis in match.axes if axis not in find.vary and axis not in find.same_along]
    old, new = (_winners(side, find, match, others) for side in (match.before, match.after))
    partners = KeyIndex(match.keys(match.before, old, others)).find(match.keys(match.after, new, others))
    old, new = old.take(partners[partners != NOWHERE]), new.filter(partners != NOWHERE)
    sides = ((match.before, old), (match.after, new))
    was_found, is_found = (rows["metric"].is_valid().to_numpy() for _, rows in sides)
    old_keys, new_keys = (match.keys(side, rows, find.vary) for side, rows in sides)
    differs = (was_found != is_found) | (old_keys != new_keys)
    if not is_repeatable:
        moved_or_gone = np.append(moved, True)  # NOWHERE is its last place
        old_moved, new_moved = (moved_or_gone[match.pairs.find(match.keys(side, rows))] for side, rows in sides)
        differs &= (was_found & old_moved) | (is_found & new_moved)
    answers = [
        NewAnswer(match.values_at(new, row, others), *(match.values_at(rows, row, find.vary) for rows in (old, new)))
        for row in differs.nonzero()[0][:_MOST_NAMED].tolist()
    ]
    return FindChange(find, answers, int(differs.sum()), len(new)) if answers else None


def _winners(side: StudyTables, find: Find, match: CellMatch, others: list[str]) -> pa.Table:
    """Gives one row of `found` for each of a find's answers."""
    rows = side.read(FOUND, [FIND_COLUMN, *side.axes, "metric"])
    rows = rows.filter(pc.equal(rows[FIND_COLUMN], find.name))
    return rows.take(np.sort(np.unique(match.keys(side, rows, others), return_index=True)[1]))
