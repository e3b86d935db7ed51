"""Cuts a round into stages, so that a chain need not hold a move for every combination of its rolls.

In a duel, `a` and `b` each lose one of 9 amounts, which is 81 moves from every state. But if `a` is settled first,
all the states that come to the same (new a, old b) share what is left of the round: 9 moves each, and then 9 more.

So the round may be cut wherever a roll has changed the state. Only what is still needed is carried across a cut, and
positions that agree in that become one.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from dicesweep.solve.pools.base import own_dice
from dicesweep.solve.steps import Computed, Operand, Refuse, Step, is_test, needed_by, steps_in, users_of

SomeDice = int  # a set of rolled pools, with one bit for each

_LONG_LIVED = 3  # places to cut


def cuts(results: Sequence[Operand]) -> list[list[Step]]:
    """For each place at which the round is worth cutting, the values that must be carried across it."""
    steps, targets = needed_by(steps_in(results)), steps_in(results)
    own, behind = _dice_of(steps)
    places = list(_places([*targets, *(step for step in steps if step.is_stored)], own, behind))
    if not places:
        return []
    # Each place has all the dice of those before it.
    settled_at = {dice: bisect_left(places, True, key=lambda rolled: not dice & ~rolled) for dice in {*behind.values()}}
    users, narrow = users_of(steps), _narrow(steps, targets, own)
    # A step is carried from the place at which it is settled, up to that at which all its users are.
    first = {step: settled_at[behind[step]] for step in steps}
    last = {step: max((first[user] for user in users[step]), default=0) for step in steps}
    last |= dict.fromkeys(targets, len(places))
    carried: list[list[Step]] = [[] for _ in places]
    for step in steps:
        for values in carried[first[step] : last[step]]:
            values.append(step)
    # A roll that much of the round reads, such as the order of play, is carried, or there could be no cut at all.
    wide = [{first[step] for step in values if step not in narrow} for values in carried]
    lives = Counter(place for firsts in wide for place in firsts)
    is_worth_it = (all(lives[place] >= _LONG_LIVED for place in firsts) for firsts in wide)
    return [_without_what_follows(values, users) for values, cut in zip(carried, is_worth_it, strict=True) if cut]


def _dice_of(steps: Sequence[Step]) -> tuple[dict[Step, SomeDice], dict[Step, SomeDice]]:
    """For each step: the dice that it reads itself, and all those that it depends on."""
    bits: dict[Hashable, int] = {}
    own = {step: sum(1 << bits.setdefault(dice, len(bits)) for dice in own_dice(step)) for step in steps}
    behind = dict(own)
    for step in steps:
        for used in steps_in(step.inputs):
            behind[step] |= behind[used]
    return own, behind


def _places(values: Sequence[Step], own: dict[Step, SomeDice], behind: dict[Step, SomeDice]) -> Iterator[SomeDice]:
    """The dice that have been rolled at each place to cut. The value that needs the fewest more is settled next."""
    needs, rolled = list(dict.fromkeys(behind[value] for value in values)), 0
    questions = [(dice, behind[step]) for step, dice in own.items() if dice]
    while needs := [dice & ~rolled for dice in needs if dice & ~rolled]:
        if rolled:
            yield rolled
        rolled |= min(needs, key=int.bit_count)
        # Dice are rolled once, so every question about them must be answered in one stage, with all that it needs.
        while linked := next((needed for dice, needed in questions if dice & rolled and needed & ~rolled), 0):
            rolled |= linked


def _narrow(steps: Sequence[Step], targets: Sequence[Step], own: dict[Step, SomeDice]) -> set[Step]:
    """The steps that say little beyond the old and the new state.

    To carry any other, such as a d20 that still awaits its bonus die, would keep apart outcomes that later merge.
    """
    narrow = set(targets)
    for step in steps:
        says_little = step.is_stored or is_test(step) or isinstance(step, Refuse)
        if says_little or (not own[step] and narrow.issuperset(steps_in(step.inputs))):
            narrow.add(step)
    return narrow


def _without_what_follows(carried: Sequence[Step], users: dict[Step, list[Step]]) -> list[Step]:
    """What arithmetic can work out again from the other values need not be a column."""
    known, follows, pending = set(carried), set[Step](), list(carried)
    while pending:
        for step in users[pending.pop()]:
            if step not in follows and isinstance(step, Computed) and known.issuperset(steps_in(step.inputs)):
                follows.add(step)
                known.add(step)
                pending.append(step)
    return [step for step in carried if step not in follows]
