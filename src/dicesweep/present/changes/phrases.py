"""A cell, and a number before and after, in a player's words."""

import math

from dicesweep.common.writing import rough_margin
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, output_title
from dicesweep.results.answers.formula_words import number_in_words
from dicesweep.results.changes.cells import CellMatch, CellValues
from dicesweep.results.changes.distributions import DistributionChange, pair_in_words
from dicesweep.results.changes.metrics import MetricChange
from dicesweep.results.changes.noise import Measured
from dicesweep.results.statistics import Z_95

_MOST_DIGITS = 13
_LONGEST_VALUE = 60


def value_words(study: Study, axis: str, value: object) -> str:
    text = str(study.grid.as_typed(axis, value))
    text = text if isinstance(value, str) else text.replace("-", "−")
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def cell_words(study: Study, cell: CellValues) -> str:
    """Gives "level 5, class Rogue". A grid's label says it all."""
    if LABEL in cell and len(study.grid.columns.get(LABEL, ())) == study.grid.size:
        cell = {LABEL: cell[LABEL]}
    return ", ".join(_with_its_axis(Words(study), axis, value) for axis, value in cell.items())


def _with_its_axis(words: Words, axis: str, value: object) -> str:
    text = value_words(words.study, axis, value)
    if isinstance(value, int) and not words.model.parameter(axis):
        return words.with_number(axis, text).replace(" = ", " ")
    return f"{words.title(axis)} {text}".strip()


def number_words(numbers: Measured, place: int, is_chance: bool) -> str:
    """Gives a simulated number no more digits than its trials support."""
    value = float(numbers.value[place])
    if math.isnan(value):
        return "no value"
    if numbers.trials is None:
        return number_in_words(value, is_chance)
    trials, sd = int(numbers.trials[place]), float(numbers.sd[place])
    is_share = is_chance and 0 <= value <= 1
    margin = rough_margin(value, trials, is_share) if is_share or math.isnan(sd) else Z_95 * sd / math.sqrt(trials)
    return f"about {number_in_words(value, is_chance, margin)}"


def from_to(before: float, after: float, is_chance: bool) -> str:
    """Gives "0.87% → 1.5%", with as many more digits as it takes to tell the two apart."""
    texts = [number_in_words(value, is_chance) for value in (before, after)]
    for digits in range(4, _MOST_DIGITS + 1):
        if texts[0] != texts[1]:
            break
        scale, unit = (100, "%") if is_chance else (1, "")
        texts = [f"{scale * value:,.{digits}g}{unit}".replace("-", "−") for value in (before, after)]
    return " → ".join(texts)


def move_words(before: Measured, after: Measured, place: int, is_chance: bool) -> str:
    old, new = float(before.value[place]), float(after.value[place])
    texts = [number_words(side, place, is_chance) for side in (before, after)]
    return from_to(old, new, is_chance) if texts[0] == texts[1] else " → ".join(texts)


def share_words(some: int, total: int, verb: str) -> str:
    """Gives "; 3 of 4 moved", or nothing if there is only one."""
    return f"; {some:,} of {total:,} {verb}" if total > 1 else ""


def largest_move(study: Study, match: CellMatch, change: MetricChange | DistributionChange) -> str:
    """Gives "wipe, level 5: 0.87% → 1.5%; 3 of 3 moved"."""
    what, place = output_title(change.output), change.largest
    if isinstance(change, MetricChange):
        pair, count = place, int(change.moved.sum())
        move = move_words(change.before, change.after, place, change.output.is_chance)
    else:
        pair, count = int(change.pairs[place]), len(change.pairs)
        what = f"the distribution of {what}"
        value = int(change.values[place])
        at_most = f"{value:,} or less".replace("-", "−")
        event = f"({pair_in_words(change.output, value)})" if change.output.members else at_most
        move = f"chance of {event} {move_words(change.before, change.after, place, is_chance=True)}"
    subject = ", ".join(filter(None, [what, cell_words(study, match.cell(pair))]))
    return f"{subject}: {move}{share_words(count, len(match), 'moved')}"
