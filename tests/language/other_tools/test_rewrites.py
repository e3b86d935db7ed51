"""Each rewrite that is offered for another tool's roll is held to a plain reading of that tool's rules.

The readings throw the dice in every way, and share nothing with the product.
"""

import functools
import itertools
import random
import re
from collections import Counter

import pytest

from dicesweep import ConfigError
from dicesweep.language.syntax.parser import parse
from language.offers import spelling_for
from support import chances, refusal, roll

SIDES = 4
FACES = range(1, SIDES + 1)
NEGLIGIBLE = 1e-6
MODIFIERS = {
    "Roll20": "k1 k2 kl1 kh2 d1 dh1 r1 r<2 r4 ro1 ro<2 ! !3 !! !!3 !p >3 <2 =4 f1 f>3 sd cs4",
    "Foundry": "k k2 kl kh2 d dh1 r1 r<3 rr1 rr>2 x x3 xo xo>2 min2 max3 cs>2 cs<=2 cs cf cf<3 df1 df>3 sf<3 even odd",
    "Avrae": "kh1 kh2 kl1 k>1 k<4 ph1 pl1 p1 p>3 ro1 ro<3 rr1 rr2 e4 e3 mi2 ma3",
}


def thrown(count, faces=FACES):
    ways = Counter(tuple(sorted(dice)) for dice in itertools.product(faces, repeat=count))
    return {dice: times / len(faces) ** count for dice, times in ways.items()}


def then(hands, change):
    """`hands` has the chance of each sorted hand, and `change` gives those of what one hand becomes."""
    after = Counter()
    for hand, chance in hands.items():
        for new, its_chance in change(hand).items():
            if chance * its_chance > NEGLIGIBLE:
                after[tuple(sorted(new))] += chance * its_chance
    return after


def each_die(hands, change):
    """`change` gives the chances of the dice that one die becomes."""
    change = functools.cache(change)

    def whole(hand):
        built = {(): 1.0}
        for die in hand:
            built = then(built, lambda so_far, die=die: {so_far + new: p for new, p in change(die).items()})
        return built

    return then(hands, whole)


def exploded(die, is_hit, fresh, depth=16):
    """A die, with those that it brings. `fresh` has the chances of one new die."""
    if not is_hit(die):
        return {(die,): 1.0}
    extras = fresh
    for _ in range(depth - 1):
        extras = then(
            fresh, lambda new, more=extras: {new + m: p for m, p in more.items()} if is_hit(*new) else {new: 1}
        )
    return {(die, *extra): chance for extra, chance in extras.items()}


def rerolled(hands, is_hit, again):
    fresh = thrown(1, [face for face in FACES if not (again and is_hit(face))])
    return each_die(hands, lambda die: fresh if is_hit(die) else {(die,): 1.0})


def changed(hands, change):
    return then(hands, lambda hand: {tuple(change(hand)): 1.0})


def by_rank(name, n, hand):
    """The places, in a sorted hand, of the dice that stay."""
    places = range(len(hand))
    return {"kh": places[-n:], "kl": places[:n], "dh": places[:-n], "dl": places[n:]}[name]


def kept(hands, name, n):
    name = {"k": "kh", "d": "dl"}.get(name, name)
    return changed(hands, lambda hand: [hand[place] for place in by_rank(name, n, hand)])


def read(modifier, default=1, inclusive=False):
    """Its name, its number, and its test of a face."""
    name, symbol, digits = re.fullmatch(r"([a-z!]*)([<>=]*)([0-9]*)", modifier).groups()
    n = int(digits or default)
    symbol += "=" if inclusive and symbol in ("<", ">") else ""
    return name, n, {"<": n.__gt__, ">": n.__lt__, "<=": n.__ge__, ">=": n.__le__}.get(symbol, n.__eq__)


def any_of(tests):
    return lambda face: any(test(face) for test in tests)


def totals(hands, worth=int):
    found = Counter()
    for hand, chance in hands.items():
        found[sum(map(worth, hand))] += chance
    return found


def roll20(count, modifiers):
    """Rerolls, then explosions, then keeps, then successes, however they are written."""
    parsed = [read(text, SIDES if text[0] == "!" else 1, inclusive=True) for text in modifiers]
    tests = {name: any_of([test for own, _, test in parsed if own == name]) for name, _, _ in parsed}
    die = thrown(1)
    for name in {"r", "ro"} & tests.keys():
        die = rerolled(die, tests[name], again=name == "r")
    for name in {"!", "!!", "!p"} & tests.keys():
        die = each_die(die, functools.partial(exploded, is_hit=tests[name], fresh=die))
        if name != "!":
            die = changed(die, lambda dice, name=name: [sum(dice) - (len(dice) - 1) * (name == "!p")])
    hands = each_die({(0,) * count: 1.0}, lambda _: die)
    for name, n, _ in parsed:
        hands = kept(hands, name, n) if name[:1] in ("k", "d") else hands
    return totals(hands, lambda face: tests[""](face) - tests.get("f", any_of([]))(face) if "" in tests else face)


def foundry(count, modifiers):
    """In the order written. Scoring says what a die is worth, and leaves its face for the other modifiers to see."""
    hands, worth = thrown(count), {face: face for face in FACES}
    for name, n, test in (read(text, SIDES if text in ("x", "xo", "cs") else 1) for text in modifiers):
        if name in ("r", "rr"):
            hands = rerolled(hands, test, again=name == "rr")
        elif name in ("x", "xo"):
            depth = 16 if name == "x" else 1
            hands = each_die(hands, functools.partial(exploded, is_hit=test, fresh=thrown(1), depth=depth))
        elif name in ("min", "max"):
            hands = changed(hands, functools.partial(map, functools.partial(max if name == "min" else min, n)))
        elif name in ("cs", "cf", "even", "odd"):
            worth = {face: test(face) if name[0] == "c" else face % 2 == (name == "odd") for face in FACES}
        elif name in ("df", "sf"):
            worth |= {face: -1 if name == "df" else -face for face in FACES if test(face)}
        else:
            hands = kept(hands, name, n)
    return totals(hands, worth.get)


def avrae(count, modifiers):
    """In the order written. Neighbours with the same operator act once, on every die that either selects."""
    hands = thrown(count)
    for operator, group in itertools.groupby(map(read, modifiers), lambda m: m[0].rstrip("hl")):
        selectors = list(group)
        test = any_of([test for name, _, test in selectors if name == operator])

        def stays(hand, operator=operator, selectors=selectors, test=test):
            ranked = {at for name, n, _ in selectors if name != operator for at in by_rank("k" + name[1], n, hand)}
            return [die for at, die in enumerate(hand) if (at in ranked or test(die)) == (operator == "k")]

        if operator in ("k", "p"):
            hands = changed(hands, stays)
        elif operator in ("ro", "rr"):
            hands = rerolled(hands, test, again=operator == "rr")
        elif operator == "e":
            hands = each_die(hands, functools.partial(exploded, is_hit=test, fresh=thrown(1)))
        else:
            bound = functools.partial(max if operator == "mi" else min, selectors[0][1])
            hands = changed(hands, functools.partial(map, bound))
    return totals(hands)


def offered(tool, typed):
    try:
        parse(typed)
    except ConfigError as error:
        return spelling_for(tool, str(error))


def assert_same(typed, spelling, expected):
    ours = chances(roll(spelling), "x")
    gap = max(abs(ours.get(value, 0) - expected.get(value, 0)) for value in {*ours, *expected})
    assert gap < 300 * NEGLIGIBLE, f"{typed} is not {spelling}"


def spellings(tool, how_many):
    """Every modifier alone, and then some at random. Those whose texts would run into another modifier are left out."""
    pick, known = random.Random(tool), MODIFIERS[tool].split()
    several = (pick.choices(known, k=pick.choice([2, 2, 3])) for _ in range(how_many))
    for modifiers in [*([one] for one in known), *several]:
        pairs = itertools.pairwise(modifiers)
        if modifiers.count("x") > 1:  # explosions of explosions take too long to solve
            continue
        explosions = sum(bool(re.match("!|x|e[0-9]", modifier)) for modifier in modifiers)
        if explosions < 3 and not any(a[-1] in "!p" and b[0] in "!<>=" for a, b in pairs):
            yield pick.randint(1, 3 - explosions), modifiers  # exploding dice make very many hands


@pytest.mark.filterwarnings("ignore:.*explodes before it keeps")  # as Roll20 does
@pytest.mark.parametrize(("tool", "reading"), [("Roll20", roll20), ("Foundry", foundry), ("Avrae", avrae)])
def test_modifiers_in_any_order(tool, reading):
    tried = 0
    for count, modifiers in spellings(tool, 100):
        typed = f"{count}d{SIDES}{''.join(modifiers)}"
        if spelling := offered(tool, typed):
            assert_same(typed, spelling, reading(count, modifiers))
            tried += 1
    assert tried > 40


@pytest.mark.parametrize("count", [2, 3])
def test_anydices_positions_count_from_the_highest_die_and_are_0_past_the_last(count):
    for first, last in itertools.combinations_with_replacement(range(1, 5), 2):
        if spelling := offered("AnyDice", typed := f"{{{first}..{last}}}@{count}d{SIDES}"):
            hands = changed(thrown(count), lambda hand, places=slice(first - 1, last): hand[::-1][places])
            assert_same(typed, spelling, totals(hands))
        else:
            assert first > count


@pytest.mark.parametrize(
    "typed",
    [
        "3d10k1d1",
        "4d6d2d2",
        "4d6kh1d1",
        "4d6d2dl2",
        "{d6, d8}k1d1",
        "{2d6}d2",
        "4d6kh1kl1mi2",
        "d6ro1ro2mi2",
        "d%mi20",
        "-2^2",
    ],
)
def test_no_rewrite_is_offered_that_would_be_another_roll(typed):
    assert "`" not in refusal({"model": "single_roll", "measure": {"x": typed}})
