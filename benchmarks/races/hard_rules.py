"""icepool's side of the studies in hard_rules.yaml that it can ask. Each function has its study's name."""

from typing import Any

import icepool
from icepool import Deck, Die, Vector, d, d6, d10, d20, multiset_function


def best_of_a_few(dice: int, sides: int) -> list[Any]:
    """This small rule is the first call of each race."""
    return [d(sides).highest(dice, 2).mean()]


def best_6_of_12_scores() -> list[Any]:
    return [(3 @ d6).highest(12, 6).mean()]


def sixty_attacks() -> list[Any]:
    return [(60 @ d20.map(lambda n: 2 @ d(8) + 3 if n == 20 else d(8) + 3 if n >= 9 else 0)).mean()]


def cancelling_11_against_11() -> list[Any]:
    @multiset_function  # type: ignore[untyped-decorator, unused-ignore]
    def kept(action: Any, danger: Any) -> Any:
        left = (action - danger).keep_counts(">=", 0)
        return left.highest(1).sum(), left.keep_outcomes([6]).size(), left.sum()

    joint = kept(d6.pool(11), d6.pool(11))
    return [joint.map(lambda best, sixes, _: best + max(0, sixes - 1), star=True).mean(), joint.marginals[2].mean()]


def pairs_12_against_11() -> list[Any]:
    return [d6.pool(12).sort_pair(">", d6.pool(11)).size().mean()]


def pairs_of_ability_scores() -> list[Any]:
    scores = d6.highest(4, 3).pool(6)
    return [scores.sort_pair(">", scores).size().mean()]


def each_set_of_10d10() -> list[Any]:
    return [d10.pool(10).all_counts(filter=2).map(lambda sizes: sum(size**2 for size in sizes), star=False).mean()]


def symbols_8_against_7() -> list[Any]:
    good = Die([Vector(face) for face in [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)]])
    bad = Die([Vector(face) for face in [(0, 0), (1, 0), (2, 0), (0, 1), (0, 1), (0, 1), (0, 2), (1, 1)]])
    return [(8 @ good - 7 @ bad).map(lambda net: net[0] > 0 and net[1] > 0, star=False).mean()]


def four_of_a_kind_in_7() -> list[Any]:
    return [Deck(range(2, 15), times=4).deal(7).largest_count().probability(4)]


def suits_of_13_cards() -> list[Any]:
    return [Deck([1_000_000, 10_000, 100, 1], times=13).deal(13).sum().mean()]


def twenty_deck_builds() -> list[Any]:
    @multiset_function  # type: ignore[untyped-decorator, unused-ignore]
    def lands_in(hands: Any) -> Any:
        return hands[0].sum(), hands[1].sum()

    deals = (lands_in(Deck({1: lands, 0: 60 - lands}).deal((7, 3))) for lands in range(11, 31))
    return [deal.map(lambda hand, later: 2 <= hand <= 4 and hand + later >= 4, star=True).mean() for deal in deals]


def bag_of_20_chips() -> list[Any]:
    chips = [(1, 1), (2, 2), (3, 3), (1, 0), (2, 0), (4, 0)]  # how far it goes, and how white it is
    full = (4, 3, 2, 5, 4, 2)

    def total(bag: tuple[int, ...], part: int) -> int:
        return sum((had - has) * chip[part] for chip, had, has in zip(chips, full, bag, strict=True))

    def draw(bag: tuple[int, ...]) -> Any:
        if total(bag, 1) > 7:
            return bag
        return Die({(*bag[:kind], left - 1, *bag[kind + 1 :]): left for kind, left in enumerate(bag) if left})

    return [icepool.map(draw, Die([full]), star=False, repeat=20).map(lambda bag: total(bag, 0), star=False).mean()]
