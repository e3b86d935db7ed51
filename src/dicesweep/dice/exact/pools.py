"""Chooses the cheapest exact way to answer questions about a pool of dice."""

from functools import lru_cache

import numpy as np

from dicesweep import limits
from dicesweep.dice.distribution import NEGLIGIBLE, Distribution
from dicesweep.dice.exact import dealing, keeping
from dicesweep.dice.exact.die import Die, add_worth, worth_of_rolls
from dicesweep.dice.exact.questions import Answers, Hand, Question


@lru_cache(maxsize=256)
def answer(hands: tuple[Hand, ...], questions: tuple[Question, ...], fractions: bool) -> Answers:
    """The joint distribution of the answers, without listing every hand."""
    hand, kinds = hands[0], {question.kind for question in questions}
    one_hand = all(question.hands == (0,) for question in questions)
    if one_hand and len(questions) == 1 and kinds <= {"sum", "ranks"}:
        if kinds == {"ranks"}:
            hand = hand._replace(first=hand.first + questions[0].first, last=hand.first + questions[0].last)
        if total := _total(hand, fractions):
            return Answers.of(total)
    elif one_hand and hand.size and hand.kept == hand.size and kinds <= {"sum", "count"}:
        adds_dice = isinstance(hand.die, Die) and hand.die.adds_dice
        if adds_dice or "sum" in kinds or len(questions) == 1:
            return _die_by_die(hand, questions, fractions)
    return dealing.deal(list(hands), list(questions), fractions)


def _total(hand: Hand, fractions: bool) -> Distribution | None:
    """The total of the kept dice, where a direct recurrence gives it."""
    if not hand.kept:
        return Distribution.certain(0, fractions)
    faces = hand.faces(fractions)
    if hand.kept == hand.size:
        return faces.sum_of(hand.size)
    from_top, gapless = hand.first == 0, faces.values[-1] - faces.values[0] < len(faces)
    if not from_top and hand.last != hand.size:
        return None
    if hand.kept == 1 and not (gapless and keeping.is_small(len(faces), hand.size, 1)):
        return faces.highest_of(hand.size) if from_top else faces.lowest_of(hand.size)
    if not gapless:
        return None
    total = keeping.sum_of_highest(faces if from_top else -faces, hand.size, hand.kept)
    return total if from_top else -total


def _die_by_die(hand: Hand, questions: tuple[Question, ...], fractions: bool) -> Answers:
    """Sums and counts add up over the dice, whatever their order."""
    if isinstance(hand.die, Die) and hand.die.adds_dice:
        faces, _ = hand.die.after_rerolls()
        one = Answers(*worth_of_rolls(hand.die, np.array([q.worth(faces) for q in questions]), fractions))
    else:
        die = hand.faces(fractions)
        one = Answers.of(die)._replace(values=np.array([question.worth(die.values) for question in questions]))
    if len(questions) == 1:
        return Answers.of(Distribution.gather(one.values[0], *one[1:]).sum_of(hand.size))
    totals, weights = one.values, one.weights
    for remaining in range(hand.size - 1, 0, -1):
        limits.afford_seconds(remaining * (5e-5 + 1e-7 * len(weights) * len(one.weights)))
        totals, weights = add_worth(totals, weights, one.values, one.weights)
        if one.endless:
            likely = weights >= NEGLIGIBLE / len(weights)
            totals, weights = totals[:, likely], weights[likely]
    return Answers(totals, weights, one.denominator**hand.size, one.endless)
