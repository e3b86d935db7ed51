"""A policy as rows that a player can read."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from itertools import count

import numpy as np

from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.language.faces import Face
from dicesweep.language.functions import Choosing
from dicesweep.solve.choices.options import NumberStage
from dicesweep.solve.choices.strategy import Policy, Strategy
from dicesweep.solve.choices.table import OfferedHands, PolicyRows
from dicesweep.solve.pools.base import Pool
from dicesweep.solve.pools.questions import CarriedHand
from dicesweep.solve.pools.sources import Rolled
from dicesweep.solve.rolls.choices import Aspect, CarriedValue

_MOST_LISTED = 12  # more dice or cards are counted instead


def policy_rows(policy: Policy) -> list[PolicyRows]:
    """For each choice that is ever made."""
    by_entry: dict[str, list[NumberStage]] = {}
    for choice in policy.strategies:
        by_entry.setdefault(choice.offer.term.entry, []).append(choice)
    made = {choice: strategy for choice, strategy in policy.strategies.items() if strategy.is_listed.any()}
    rows = []
    for choice, strategy in made.items():
        siblings = by_entry[choice.offer.term.entry]
        their_turns, turns = [other.offer.turns for other in siblings if other in made], choice.offer.turns
        own = _rows(choice, strategy, _branch(choice, siblings) if len(their_turns) > 1 else 0)
        if turns and their_turns.count(turns) == 1:
            own = own._replace(turn=", ".join(f"{name} is {value}" for name, value in turns.items()))
        rows.append(own)
    return rows


def _branch(choice: NumberStage, siblings: list[NumberStage]) -> int:
    """Its place among the choices of its entry, in the order written, or else as they are played."""
    is_one_line = len({other.offer.site.expression.text for other in siblings}) == 1
    if len({other.offer.term.at for other in siblings}) == len(siblings) and is_one_line:
        siblings = sorted(siblings, key=lambda other: other.offer.term.at)
    return siblings.index(choice) + 1


def _rows(choice: NumberStage, strategy: Strategy, branch: int) -> PolicyRows:
    offer, listed = choice.offer, strategy.is_listed.nonzero()[0]
    columns = dict(zip(offer.situation, strategy.situations.rows(listed)[1:], strict=True))
    named = {name: np.full(len(listed), at, int if isinstance(at, int) else object) for name, at in offer.turns.items()}
    picks, hands = strategy.picks[listed], None
    for value, name in _headings(columns, picks).items():
        name = _unused(name, named)
        named[name] = _in_words(value, columns[value])
        if value is offer.pool and value.listing:
            faces = (_faces(value.listing, number) for number in np.union1d(columns[value], picks).tolist())
            hands = OfferedHands(
                name, {_hand_text(hand): hand for hand in faces}, offer.term.way is Choosing.CHOOSE_REROLL
            )
    if branch:
        named[_unused("branch", named)] = np.full(len(listed), branch)
    if offer.pool and offer.pool.listing:
        best = _hands(offer.pool.listing, picks)
    elif offer.term.spelling:
        best = _worded(picks, offer.term.spelling)
    else:
        best = _worded(picks, (lambda pick: "yes" if pick else "no") if offer.term.yes_no else str)
    sort_keys = [
        np.unique(column, return_inverse=True)[1] if column.dtype == object else column for column in named.values()
    ]
    order = np.lexsort([listed, *reversed(sort_keys)])
    situations, rows = {name: column[order] for name, column in named.items()}, listed[order]
    is_free = strategy.is_free[rows] & offer.term.yes_no
    return PolicyRows(
        offer.term.entry,
        situations,
        best[order],
        strategy.gains[rows],
        strategy.is_theirs[rows],
        is_free,
        branch,
        hands,
    )


def _unused(name: str, taken: Container[str]) -> str:
    return next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)


def _headings(columns: Mapping[CarriedValue, Array], picks: Array) -> dict[CarriedValue, str]:
    """The columns to show. A roll with no name is shown under its own text, if a pick turns on it."""
    situation, rows = list(columns), len(picks)
    shown = {value: name for value in situation if (name := _heading(value, situation))}

    def settle_the_picks(values: Iterable[CarriedValue]) -> bool:
        known = [columns[value] for value in values]
        return len(distinct_rows(known, rows)[0]) == len(distinct_rows([*known, picks], rows)[0])

    unnamed = [value for value in situation if not value.label]
    for value in list(unnamed):
        if settle_the_picks(other for other in (*shown, *unnamed) if other is not value):
            unnamed.remove(value)
    return shown | {value: value.typed for value in unnamed}


def _in_words(value: CarriedValue, column: Array) -> Array:
    if value.aspect is Aspect.HAND and value.listing:
        return _hands(value.listing, column)
    if value.aspect is Aspect.NUMBER and value.naming and value.naming.spelling:
        return _worded(column, value.naming.spelling)
    return column


def _heading(value: CarriedValue, situation: list[CarriedValue]) -> str:
    """Empty for a column that says nothing new."""
    if not (name := value.label):
        return ""
    aspects = {other.aspect for other in situation if other.key == value.key}
    if value.aspect is Aspect.SIZE:
        return "" if Aspect.HAND in aspects else f"{name}_size"
    if value.aspect is Aspect.NUMBER and Aspect.HAND in aspects and value.listing:
        return "" if value.listing.needed.numbers else f"{name}_total"
    return name


def _worded(numbers: Array, words: Callable[[int], str]) -> Array:
    distinct, which = np.unique(numbers, return_inverse=True)
    return np.array([words(number) for number in distinct.tolist()], object)[which]


def _hands(listing: CarriedHand, numbers: Array) -> Array:
    return _worded(numbers, lambda number: _hand_text(_faces(listing, number)))


def _faces(listing: CarriedHand, number: int) -> Counter[str]:
    return Counter({_face(face, listing): copies for face, copies in listing.catalogue[number].items()})


def _hand_text(hand: Counter[str]) -> str:
    if hand.total() > _MOST_LISTED:
        return ", ".join(f"{face}:{copies}" for face, copies in hand.items())
    return (", " if any(" " in face for face in hand) else " ").join(hand.elements()) or "none"


def _face(face: Face, listing: CarriedHand) -> str:
    """As a face is written in a rule. Numbers that the rules do not tell apart are a range, such as `5..`."""
    detail, symbols = listing.needed, " ".join(reversed(face.symbols))
    number = ""
    if detail.numbers and (face.number or not symbols):
        number = str(face.number)
    elif detail.cuts and not detail.numbers:
        low = max((cut for cut in detail.cuts if cut <= face.number), default="")
        high = min((cut - 1 for cut in detail.cuts if cut > face.number), default="")
        number = str(low) if low == high else f"{low}..{high}"
    words = " with ".join(filter(None, (number, symbols))) or ("other" if detail.symbols else "any")
    origins = listing.parts[0].origins
    return f"{words} on {_die(face.origin, origins)}" if face.origin in origins else words


def _die(origin: int, origins: Mapping[int, Pool]) -> str:
    """By its sides if those tell it from the others, and else by its place among them."""
    sides = {number: source.faces if isinstance(source, Rolled) else None for number, source in origins.items()}
    if isinstance(sides[origin], int) and list(sides.values()).count(sides[origin]) == 1:
        return f"d{sides[origin]}"
    return f"die {list(origins).index(origin) + 1}"
