"""Writes what is done to some dice, step by step, in our notation."""

from collections.abc import Sequence
from typing import NamedTuple

from dicesweep.language.other_tools.patterns import unbracketed, unused_name

KEEPS = ("kh", "kl", "dh", "dl")
# The order in which our own modifiers apply.
STAGES = {"ro": 0, "rr": 0, "!": 1, "!!": 1, **dict.fromkeys(KEEPS, 2), "count": 3}
_PER_DIE = {
    "at least": "max({x}, {amount})",
    "at most": "min({x}, {amount})",
    "even": "{x} % 2 == 0",
    "odd": "{x} % 2 == 1",
    "deduct": "-1 if {x} {test} else {x}",
    "subtract": "-{x} if {x} {test} else {x}",
}
_OPPOSITES = {"==": "!=", "<=": ">", ">=": "<"}


class NoSpellingError(Exception):
    """The other tool has this roll, but we have no short way to write it."""


class Treatment(NamedTuple):
    """One thing that is done to the dice, such as Treatment("ro", "<=", "2"). Bounds are inclusive."""

    action: str
    symbol: str = "=="
    amount: str = ""

    @property
    def test(self) -> str:
        return f"{self.symbol} {self.amount}"

    def passes(self, face: int) -> bool:
        """The amount must be a plain number."""
        bound = int(self.amount)
        return {"==": face == bound, "<=": face <= bound, ">=": face >= bound}[self.symbol]

    def as_modifier(self, highest_face: str) -> str:
        if self.action in ("!", "!!") and self.test == f"== {highest_face}":
            return self.action
        name = "cs" if self.action == "count" else self.action
        return f"{name}{self.symbol.removeprefix('==')}{self.amount}"


class Handful(NamedTuple):
    """Some dice, as written so far."""

    text: str
    size: int | None = None  # where it is known
    sides: str = ""  # where they are all one die, which can be rolled again


def highest_face(sides: str) -> str:
    return {"%": "100", "f": "1"}.get(sides, sides)


def spell_dice(count: str, sides: str, steps: Sequence[Treatment], rerolls_extras: bool = False) -> str:
    """As many steps as can be are written as modifiers. `rerolls_extras`: a reroll holds for exploded dice too."""
    dice, done = Handful(f"{count}d{sides}", _number(count or "1"), sides), 0
    while done < len(steps) and _can_be_modifier(steps[:done], steps[done:], dice, rerolls_extras):
        step = steps[done]
        dice = Handful(dice.text + step.as_modifier(highest_face(sides)), _size_after(dice.size, step), sides)
        done += 1
    return spell_steps(dice, steps[done:])


def _can_be_modifier(
    before: Sequence[Treatment], rest: Sequence[Treatment], dice: Handful, rerolls_extras: bool
) -> bool:
    action, earlier = rest[0].action, [step.action for step in before]
    if action not in STAGES:
        return False
    if action == "count":
        return len(rest) == 1 and dice.size != 1  # on one die, cs has two readings
    if action in KEEPS:
        return "!" not in earlier
    if action in ("!", "!!") and rerolls_extras:
        return all(STAGES[other] == 0 for other in earlier)
    return not earlier


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() else None


def _size_after(size: int | None, step: Treatment) -> int | None:
    if step.action not in KEEPS:
        return None if step.action in ("!", "explode once", "penetrate", "only", "without") else size
    if (amount := _number(step.amount)) is None:
        return None
    keeps = step.action in ("kh", "kl")
    if keeps and amount == 1:
        return 1
    if size is None:
        return None
    return min(size, amount) if keeps else max(0, size - amount)


def leaves_no_dice(count: str, steps: Sequence[Treatment]) -> bool:
    """Whether the steps are sure to drop every die, as keeping one and then dropping one does."""
    sizes = [_number(count)]
    for step in steps:
        sizes.append(_size_after(sizes[-1], step))
    return 0 in sizes


def spell_steps(dice: Handful, steps: Sequence[Treatment]) -> str:
    """The steps as functions of a pool."""
    if not steps:
        return dice.text
    step, *rest = steps
    x = unused_name(" ".join([dice.sides, *(step.amount for step in steps)]))
    match step.action, [later.action for later in rest]:
        case "count", []:
            return f"count({dice.text} {step.test})"
        case "count", ["deduct"]:
            return f"each(({x} {step.test}) - ({x} {rest[0].test}) for {x} in {dice.text})"
        case "margin", []:
            return f"({step.amount} - {dice.text})" if step.symbol == "<=" else f"({dice.text} - {step.amount})"
        case (("!" | "!!" | "explode once"), ([] | ["count"])) if dice.sides:
            return _exploded(dice, step, rest, x)
        case "penetrate", [] if dice.text.endswith(f"d{dice.sides}"):
            # Every roll loses 1, and then the first roll of each die gets it back.
            exploded = dice.text + step._replace(action="!").as_modifier(highest_face(dice.sides))
            return f"(each({x} - 1 for {x} in {exploded}) + {dice.text.removesuffix(f'd{dice.sides}') or 1})"
    return spell_steps(Handful(_changed(dice, step, x), _size_after(dice.size, step), dice.sides), rest)


def _exploded(dice: Handful, step: Treatment, counts: Sequence[Treatment], x: str) -> str:
    again = "" if step.action == "explode once" else step.as_modifier(highest_face(dice.sides))
    extra = f"d{dice.sides}{again}"
    if not counts:
        return f"each({x} + {extra} if {x} {step.test} else {x} for {x} in {dice.text})"
    test = counts[0].test
    if step.action == "!!":
        return f"count({_exploded(dice, step, [], x)} {test})"
    return f"each(({x} {test}) + (count({extra} {test}) if {x} {step.test} else 0) for {x} in {dice.text})"


def _changed(dice: Handful, step: Treatment, x: str) -> str:
    """The pool after a step that leaves its dice apart."""
    if step.action in _PER_DIE:
        return f"each({_PER_DIE[step.action].format(x=x, amount=step.amount, test=step.test)} for {x} in {dice.text})"
    if step.action in ("ro", "rr") and dice.sides:
        fresh = f"d{dice.sides}" + (step.as_modifier("") if step.action == "rr" else "")
        return f"each({fresh} if {x} {step.test} else {x} for {x} in {dice.text})"
    if step.action in ("only", "without"):
        symbol = step.symbol if step.action == "only" else _OPPOSITES[step.symbol]
        return f"only({dice.text} {symbol} {step.amount})"
    if step.action in ("kh", "kl"):
        return f"{'top' if step.action == 'kh' else 'bottom'}({dice.text}, {unbracketed(step.amount)})"
    if step.action in ("dh", "dl") and (left := _size_after(dice.size, step)) is not None:
        return f"{'top' if step.action == 'dl' else 'bottom'}({dice.text}, {left})"
    raise NoSpellingError


def shifted(amount: str, by: int) -> str:
    """A bound, moved by a whole number."""
    if amount.removeprefix("-").isdecimal():
        return str(int(amount) + by)
    return f"({amount} {'+' if by > 0 else '-'} {abs(by)})" if by else amount
