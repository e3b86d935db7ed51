"""Brings the answers about some pools into a joint, dealing once for each distinct setting of their dice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows, starts_of, unroll
from dicesweep.language import faults
from dicesweep.solve.distribution import on_common_denominator
from dicesweep.solve.pools.answering import answer, size_of_added_dice, sizes_of_dealt_dice, too_large_to_share
from dicesweep.solve.pools.base import Answers, Ask, pools_behind
from dicesweep.solve.pools.die import Sides
from dicesweep.solve.pools.sources import Single
from dicesweep.solve.pools.table import Settings
from dicesweep.solve.rolls.joint import Joint
from dicesweep.solve.rolls.schedule import Deal
from dicesweep.solve.steps import Step, steps_in

_SECONDS_PER_DEAL = 1e-4


class NumberAsDie(NamedTuple):
    """A rolled number that only sits in a pool is dealt like a die, not tried value by value."""

    dice: list[Sides]
    die_of_state: Array | None


def lone_numbers(deal: Deal) -> list[Step]:
    """The settings of a deal that are used only once, as a number in a pool."""
    if not any(step.rolled for step in deal.supplies.values()):
        return []
    questions = [ask.question for ask in deal.asks]
    pools = pools_behind(questions)
    uses = Counter(setting for part in (*questions, *pools) for setting in part.settings())
    numbers = [pool.number for pool in pools if isinstance(pool, Single) and pool.is_just_a_number]
    return [number for number in steps_in(numbers) if uses[number] == 1]


def number_as_die(joint: Joint) -> NumberAsDie:
    return NumberAsDie([Sides({(): part}) for part in joint.case_distributions()], joint.case_of_state)


def dealt(
    asks: Sequence[Ask], joint: Joint, settings: Mapping[Step, Array], as_dice: Mapping[Step, NumberAsDie]
) -> Joint:
    """The joint, with each row branched on the answers, and a column for each. `settings` has a value per row."""
    fractions, questions = joint.weights.dtype.kind == "O", tuple(ask.question for ask in asks)
    joint, settings = _beside_their_dice(joint, settings, as_dice)
    fixed = [step for step in dict.fromkeys(s for ask in asks for s in ask.question.fixed_settings) if step in settings]
    sizes = [step for step in sizes_of_dealt_dice(questions) if step in settings]
    fixed = [step for step in fixed if step is not size_of_added_dice(questions) and step not in sizes]
    fixed += [step for step in as_dice if step not in fixed]
    varying = [step for step in settings if step not in fixed]
    # Each *case* has its own values of all the settings. Cases that agree in the fixed ones are dealt together.
    apart = [*(settings[step] for step in fixed), *too_large_to_share([settings[step] for step in sizes])]
    examples, case_of_row = distinct_rows([*apart, *(settings[step] for step in varying)], len(joint))
    firsts, deal_of_case = distinct_rows([column[examples] for column in apart], len(examples))
    limits.afford_seconds(_SECONDS_PER_DEAL * len(firsts))
    bounds = np.cumsum([0, *np.bincount(deal_of_case)]).tolist()
    rows_of_deal = np.bincount(deal_of_case[case_of_row]).tolist()
    fixed_values = np.array([settings[step][examples[firsts]] for step in fixed], np.int64).reshape(-1, len(firsts))
    parts, outcomes, seconds = [], 0.0, 0.0
    for index, values in enumerate(fixed_values.T.tolist()):
        cases = examples[bounds[index] : bounds[index + 1]]
        numbers = dict(zip(fixed, values, strict=True))
        dice = {step: die.dice[numbers.pop(step)] for step, die in as_dice.items()}
        part = answer(questions, Settings(fractions, numbers, dice, {step: settings[step][cases] for step in varying}))
        parts.append(part)
        outcomes += rows_of_deal[index] * len(part.weights) / len(cases)
        seconds += part.seconds
        limits.afford_rows(outcomes, len(joint.columns) + len(asks))
        limits.afford_seconds(seconds * len(firsts) / max(index + 1, min(len(firsts), 4)))
    return _with_answers(joint, asks, parts, case_of_row)


def _beside_their_dice(
    joint: Joint, settings: Mapping[Step, Array], as_dice: Mapping[Step, NumberAsDie]
) -> tuple[Joint, dict[Step, Array]]:
    """Adds, for each number that is dealt as a die, which die it is in each row."""
    per_state = {step: die.die_of_state for step, die in as_dice.items() if die.die_of_state is not None}
    found = dict(settings)
    if per_state:
        joint.columns["row"] = np.arange(len(joint))
        joint, per_row = joint.told_apart_by(list(per_state.values()))
        rows = joint.columns.pop("row")
        found = {step: values[rows] for step, values in found.items()} | dict(zip(per_state, per_row, strict=True))
    return joint, dict.fromkeys(as_dice, np.zeros(len(joint), np.int64)) | found


def _with_answers(joint: Joint, asks: Sequence[Ask], parts: list[Answers], case_of_row: Array) -> Joint:
    """Branch each row on the outcomes of its case. `parts` holds the answers for all the cases, in order."""
    weights, denominator = on_common_denominator([p.weights for p in parts], [p.denominator for p in parts])
    sizes = np.concatenate([[len(part.weights)] if part.sizes is None else part.sizes for part in parts])
    values = np.hstack([part.values for part in parts])
    if np.abs(values).max() > limits.NUMBER:
        raise asks[0].site.error(faults.OVERFLOW)
    row, place = unroll(sizes[case_of_row])
    outcome = starts_of(sizes)[case_of_row][row] + place
    joint = joint.take(row, joint.weights[row] * weights[outcome])
    joint.columns |= zip(asks, values[:, outcome], strict=True)
    joint.denominator *= denominator
    joint.endless |= any(part.endless for part in parts)
    return joint
