"""The type of an expression, known before it is rolled: a number, yes or no, a pool, a word, a row or a member."""

from collections.abc import Iterable
from typing import NamedTuple

from dicesweep.language import tree


class Shape(NamedTuple):
    """A shape with nothing set is a fixed number."""

    yes_no: bool = False
    numberless: bool = False  # its faces have only symbols
    rolled: bool = False  # chance has a part in it
    pool: bool = False  # its dice can still be told apart
    total: bool = False  # it comes from dice that can no longer be told apart
    several: bool = False  # a pool that may hold more than one die
    unranked: bool = False  # a pool exploded with a single !
    rerollable: bool = False  # every die knows how it was rolled, as a number or a card does not
    stored: bool = False  # a chain's state, which was set to a pool and holds its total
    unknown: bool = False  # it is at fault, or it is the argument of a definition that is checked with no call
    percent: bool = False  # a percentage that is not yet a share of anything
    word: bool = False
    rows: frozenset[int] | None = None  # for a row of a sheet: the numbers of the rows that it may be
    members: frozenset[int] | None = None  # for a member of a team: the numbers of those that it may be
    teams: tuple[str, ...] | None = None  # for some teams: those that may be among them, in order
    cards: bool = False  # it comes from a deck, or is written out as one
    empty: bool = False  # a pool that never holds anything, so that it goes with any other
    label: tree.Node | None = None  # what a number is beside a word: an axis's label, or a cell's text

    @property
    def is_repeatable(self) -> bool:
        """Whether `repeat` rolls a name for it again. It never does a row, a member or a team."""
        return self.rolled and self.rows is None and self.members is None and self.teams is None


class Resolved(NamedTuple):
    term: tree.Node
    shape: Shape


FIXED = Shape()
EMPTY_PILE = Shape(pool=True, several=True, cards=True, empty=True)
UNKNOWN = Shape(rerollable=True, unknown=True)  # no function refuses it, so one slip gives one error


def either(shapes: Iterable[Shape]) -> Shape:
    """The shape of something that may be any of these."""
    options = list(shapes)
    # Each flag is set if any option has it. The fields for which that is wrong are replaced below.
    some = Shape(*map(any, zip(*options, strict=True)))  # type: ignore[arg-type]
    rows = [shape.rows for shape in options if shape.rows is not None]
    members = [shape.members for shape in options if shape.members is not None]
    fullest_first = sorted((shape.teams or () for shape in options), key=len, reverse=True)
    teams = [team for own in fullest_first for team in own]
    filled = [shape for shape in options if not shape.empty] or options
    return some._replace(
        yes_no=all(shape.yes_no for shape in options),
        numberless=all(shape.numberless for shape in filled),
        rerollable=all(shape.rerollable for shape in filled),
        cards=any(shape.cards for shape in filled),
        empty=all(shape.empty for shape in options),
        members=members[0].union(*members[1:]) if members else None,
        teams=tuple(dict.fromkeys(teams)) or None,
        rows=rows[0].union(*rows[1:]) if rows else None,
        label=None,
    )


def number_from(shapes: Iterable[Shape], yes_no: bool = False) -> Shape:
    """The shape of a number that is worked out from these."""
    parts = list(shapes)
    return Shape(
        yes_no=yes_no,
        rolled=any(shape.rolled for shape in parts),
        total=any(shape.pool or shape.total for shape in parts),
        unknown=any(shape.unknown for shape in parts),
    )


def pool_from(dice: Shape, settings: Iterable[Shape] = ()) -> Shape:
    """The shape of a new pool of such dice. `settings` are the shapes of all else that decides it, such as a count."""
    rolled = dice.rolled or any(shape.rolled for shape in settings)
    kept = Shape(numberless=dice.numberless, rerollable=dice.rerollable, cards=dice.cards, empty=dice.empty)
    return kept._replace(rolled=rolled, pool=True, several=True)


def one_of(results: Iterable[Shape], decider: Shape) -> Shape:
    """The shape of an `if` or a lookup, which gives one of these results."""
    shape, decided = either(results), number_from([decider])
    return shape._replace(
        rolled=shape.rolled or decided.rolled, total=shape.total or (decided.total and not shape.pool)
    )
