"""Lists every way that an experiment can turn out.

An experiment is an ordinary function, which calls `pick` wherever luck decides. `odds_of` runs it again and again, once
for each sequence of picks. *Odds* are a mapping from each outcome to its chance, as a Fraction.
"""

from collections import Counter
from fractions import Fraction


class RefusedError(Exception):
    """Something can happen for which the manual refuses the rule."""


class TooLargeError(Exception):
    """Listing every outcome would take too long."""


class _UndecidedError(Exception):
    """The experiment has come to a pick that its script does not cover."""

    def __init__(self, odds):
        self.odds = odds


_scripts = []  # the picks still to be replayed, for each experiment in progress, innermost last
_remembered = {}
_work_left = 0


def begin(most_work):
    """Forget the last study. TooLargeError is raised once this one has had so much work, counted in runs."""
    global _work_left
    _work_left = most_work
    _remembered.clear()


def spend(work):
    global _work_left
    _work_left -= work
    if _work_left < 0:
        raise TooLargeError


def remembered(key, work_out, *arguments):
    """Work something out just once for this key, though the experiment that needs it is run many times."""
    if key not in _remembered:
        _remembered[key] = work_out(*arguments)
    return _remembered[key]


def pick(odds):
    """Give one of these outcomes, by its chance."""
    if len(odds) == 1 and sum(odds.values()) == 1:
        return next(iter(odds))
    if not _scripts[-1]:
        raise _UndecidedError(odds)
    return _scripts[-1].pop(0)


def pick_evenly(things):
    return pick({thing: Fraction(copies, len(things)) for thing, copies in Counter(things).items()})


def give_up():
    """Leave this run out, so that the odds add up to less than 1 by its chance."""
    pick({})


def odds_of(experiment, *arguments):
    """Find the chance of each thing that the experiment can return."""
    odds, waiting = Counter(), [([], Fraction(1))]
    while waiting:
        spend(1)
        script, chance = waiting.pop()
        _scripts.append(list(script))
        try:
            odds[experiment(*arguments)] += chance
        except _UndecidedError as fork:
            waiting += [([*script, outcome], chance * further) for outcome, further in fork.odds.items()]
        finally:
            _scripts.pop()
    return odds


def mix(parts):
    """Add up some odds, given as pairs of a weight and the odds."""
    mixed = Counter()
    for weight, odds in parts:
        for outcome, chance in odds.items():
            mixed[outcome] += weight * chance
    return mixed


def mean(odds):
    return sum(value * chance for value, chance in odds.items())
