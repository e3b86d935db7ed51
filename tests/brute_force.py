"""Random dice expressions, each with its text and a way to list all its outcomes. It shares nothing with dicesweep."""

import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from hypothesis import strategies as st

COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}


class CannotRollError(Exception):
    pass


class Roll(NamedTuple):
    text: str
    outcomes: Any  # names -> {a number, or a pool as a descending tuple: its chance}

    def __repr__(self):
        return repr(self.text)


def total(value):
    return sum(value) if isinstance(value, tuple) else value


def dice_of(value):
    return value if isinstance(value, tuple) else (value,)


def sure(value):
    return {value: Fraction(1)}


def then(outcomes, follow):
    mixed = Counter()
    for value, chance in outcomes.items():
        for result, further in follow(value).items():
            mixed[result] += chance * further
    return mixed


def combine(text, function, *parts):
    """`function` takes the parts' values, and gives outcomes."""

    def outcomes(names):
        joint = sure(())
        for part in parts:
            own = part.outcomes(names)
            joint = then(joint, lambda values, own=own: {(*values, value): chance for value, chance in own.items()})
        try:
            return then(joint, lambda values: function(*values))
        except ZeroDivisionError:
            raise CannotRollError from None

    return Roll(text.format(*(part.text for part in parts)), outcomes)


def apply(text, function, *parts):
    return combine(text, lambda *values: sure(function(*values)), *parts)


def number(value):
    return Roll(f"({value})", lambda names: sure(value))


def name(text):
    return Roll(text, lambda names: sure(names[text]))


def choose(condition, yes, no, text=None):
    def outcomes(names):
        return then(condition.outcomes(names), lambda value: (yes if total(value) else no).outcomes(names))

    return Roll(text or f"({yes.text} if {condition.text} else {no.text})", outcomes)


def truth(part):
    return apply("{}", lambda value: int(bool(total(value))), part)


def both(first, second):
    return choose(first, truth(second), number(0), f"({first.text} and {second.text})")


def either(first, second):
    return choose(first, number(1), truth(second), f"({first.text} or {second.text})")


def throw(count, sides, reroll, keep):
    faces = {"{{0,0,2}}": [0, 0, 2], "F": [-1, 0, 1], "{{-3,5:2}}": [-3, 5, 5]}.get(sides) or list(
        range(1, int(sides) + 1)
    )
    die = {face: Fraction(faces.count(face), len(faces)) for face in faces}
    if reroll == "ro<=1":
        die = then(die, lambda face, plain=die: plain if face <= 1 else sure(face))
    elif reroll == "rr1":
        die = {face: chance / (1 - die.get(1, 0)) for face, chance in die.items() if face != 1}

    def outcomes(size, kept=0):
        size, kept = total(size), total(kept)
        if size < 0 or kept < 0:
            raise CannotRollError
        hands = Counter()
        for hand in product(die, repeat=size):
            ranked, chance = sorted(hand, reverse=True), Fraction(1)
            for face in hand:
                chance *= die[face]
            low = max(0, size - kept)
            ranked = (
                {"kh": ranked[:kept], "kl": ranked[low:], "dh": ranked[kept:], "dl": ranked[:low]}[keep[0]]
                if keep
                else ranked
            )
            hands[tuple(ranked)] += chance
        return hands

    text = f"{{}}d{sides}{reroll}" + (f"{keep[0]}{{}}" if keep else "")
    return combine(text, outcomes, count, *(keep[1:] if keep else ()))


def ranked(function, pool, count):
    def pick(hand, n):
        hand, n = dice_of(hand), total(n)
        if n < (function == "nth"):
            raise CannotRollError
        return sum({"highest": hand[:n], "lowest": hand[::-1][:n], "nth": hand[n - 1 : n]}[function])

    return apply(function + "({}, {})", pick, pool, count)


def longest_run(hand):
    faces = set(dice_of(hand))
    return max(
        (n for face in faces for n in range(1, len(faces) + 1) if set(range(face, face + n)) <= faces), default=0
    )


def small(part):
    """Keeps a rolled count low enough to list every hand; it may still be negative."""
    return apply("(min(3, {}))", lambda value: min(3, total(value)), part)


@st.composite
def pools(draw, pool_names, number_names, depth):
    kind = draw(st.sampled_from(["dice"] * 2 + ["name"] * 5 * bool(pool_names) + ["join", "either"] * bool(depth)))
    if kind == "name":
        return name(draw(st.sampled_from(pool_names)))
    inner, amount = (strategy(pool_names, number_names, max(0, depth - 1)) for strategy in (pools, numbers))
    if kind == "join":
        parts = draw(inner), draw(st.one_of(inner, amount.map(lambda part: apply("({} + 0)", total, part))))
        return apply("pool({}, {})", lambda a, b: tuple(sorted(dice_of(a) + dice_of(b), reverse=True)), *parts)
    if kind == "either":
        return choose(draw(amount), draw(inner), draw(inner))
    count = st.sampled_from([2, 3, 1, 0]).map(number)
    count = st.one_of(count, count, amount.map(small)) if depth else count
    keep = draw(st.one_of(st.none(), st.tuples(st.sampled_from(["kh", "kl", "dh", "dl"]), count)))
    sides = draw(st.sampled_from(["3", "4", "2", "F", "{{0,0,2}}", "{{-3,5:2}}"]))
    return throw(draw(count), sides, draw(st.sampled_from(["", "", "ro<=1", "rr1"])), keep)


@st.composite
def numbers(draw, pool_names, number_names, depth):
    """An expression that is a number, never a pool."""
    if not depth:
        return draw(st.sampled_from([*map(number, (1, 2, 0, 3, -1)), *map(name, number_names * 3)]))
    amount, pool = (strategy(pool_names, number_names, depth - 1) for strategy in (numbers, pools))
    any_value, symbol = st.one_of(amount, pool), draw(st.sampled_from(list(COMPARE)))
    kinds = ["arithmetic", "rank", "count", "compare", "chain", "logic", "if", "extreme", "sets", "between", "leaf"]
    match draw(st.sampled_from(kinds)):
        case "arithmetic":
            sign = draw(st.sampled_from(list(ARITHMETIC)))
            return apply(
                f"({{}} {sign} {{}})",
                lambda a, b: ARITHMETIC[sign](total(a), total(b)),
                draw(any_value),
                draw(any_value),
            )
        case "compare":
            return apply(
                f"({{}} {symbol} {{}})",
                lambda a, b: int(COMPARE[symbol](total(a), total(b))),
                draw(any_value),
                draw(any_value),
            )
        case "chain":
            return apply("(1 <= {} < 4)", lambda a: int(1 <= total(a) < 4), draw(any_value))
        case "logic":
            negation = apply("(not {})", lambda a: int(not total(a)), draw(any_value))
            return draw(st.sampled_from([both, either]))(draw(any_value), negation)
        case "if":
            return choose(draw(any_value), draw(amount), draw(amount))
        case "extreme":
            function = draw(st.sampled_from([min, max]))
            return apply(
                function.__name__ + "({}, abs({}))",
                lambda a, b: function(total(a), abs(total(b))),
                draw(any_value),
                draw(any_value),
            )
        case "rank":
            return ranked(draw(st.sampled_from(["highest", "lowest", "nth"])), draw(pool), draw(amount))
        case "count":
            passing = lambda hand, bound: sum(COMPARE[symbol](die, total(bound)) for die in hand)  # noqa: E731
            # One die on the left of a bare pool is refused as ambiguous, so make that side a pool or the other a total.
            form = draw(st.sampled_from(["count({} ? +{})", "count(pool({}) ? {})"]))
            return apply(form.replace("?", symbol), passing, draw(pool), draw(any_value))
        case "between":
            return apply(
                "count({} <= {} < 4)", lambda low, hand: sum(low <= die < 4 for die in hand), draw(amount), draw(pool)
            )
        case "sets":
            largest_set = lambda hand: max(Counter(hand).values(), default=0)  # noqa: E731
            return apply(*draw(st.sampled_from([("matches({})", largest_set), ("run({})", longest_run)])), draw(pool))
    return draw(amount)


@st.composite
def rules(draw):
    """Some named rolls, and a result that may use each many times."""
    let = {"p": draw(pools([], [], 0))}
    let["n"] = draw(numbers(["p"], [], 1))
    let["q"] = draw(pools(["p"], ["n"], 1))
    return let, draw(numbers(["p", "q"], ["n"], 3))


def enumerate_rule(let, result):
    """Every outcome of the result. Raises CannotRollError if any outcome of any part is at fault."""
    worlds = sure(())
    for roll in let.values():
        worlds = then(
            worlds,
            lambda known, roll=roll: {
                (*known, v): p for v, p in roll.outcomes(dict(zip(let, known, strict=False))).items()
            },
        )
    return then(worlds, lambda known: result.outcomes(dict(zip(let, known, strict=True))))
