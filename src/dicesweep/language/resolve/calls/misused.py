"""What to say of a call that cannot be resolved."""

from __future__ import annotations

from dicesweep.common.errors import quote, unknown
from dicesweep.language import tree
from dicesweep.language.functions import BY_NAME, GENERATORS, SIGNATURES, Choosing, Form, Function
from dicesweep.language.resolve.resolver import Resolver

DRAW_ONCE = "Make one larger draw and go through it, as in each(c + 1 for c in draw(3, deck)), or use a chain."
PASS_THE_CARDS = "Draw under `let`, and pass the cards to it as an argument."
ONLY_DICE_ROLL_AGAIN = (
    "only dice can be rolled again, and this holds numbers or cards. Reroll the dice first, then change them or join "
    "them to the rest. A pile holds only the faces, so roll new dice in their place: `kept = choose_dice(p)`, and then "
    "`p = pool(kept, (size(p) - size(kept))d6)`."
)
_OF_MANY_ROLLS = ("median", "mean", "average", "avg", "mode", "sd", "stdev", "percentile", "variance")


def no_such_function(resolver: Resolver, call: tree.Call) -> str:
    name = call.function
    if name in resolver.scope.definitions:
        return f"a definition can use only those above it, and {quote(name)} is not above this one."
    if name in _OF_MANY_ROLLS:
        return (
            f"{name} describes many rolls, and an expression is about one. Measure the roll, then add "
            "`derive: {typical: median(damage)}`. For the middle die of three, write nth(p, 2)."
        )
    if name == "sum":
        return "there is no sum of a pool: it is added up wherever it is used as a number. Leave `sum` out."
    if name in GENERATORS:
        return f"{name} goes through a pool, a range or a team, as in {GENERATORS[name].usage}."
    if name == "same":
        return "same(...) belongs at the end of a repeat, as in repeat(4, taken, same(blast))."
    if name in resolver.scope.sheets.by_axis:
        return f"{quote(name)} is an axis of profiles. To look its rows up, name its file under `sheets`."
    if name in resolver.names:
        return f"{quote(name)} is a name, not a function. To multiply, write {name} * (...)."
    if name.endswith("d") and (name[:-1] in resolver.names or len(name) == 2):
        return f"a named count needs brackets: ({name[:-1]})d(...)."
    return unknown("function", name, [*resolver.definitions, *resolver.scope.sheets.by_name, *BY_NAME, *GENERATORS])


def wrong_arguments(function: Function | Form | Choosing, call: tree.Call) -> str:
    if function is Choosing.CHOOSE:
        return f"this choice has no options. List them, as in {SIGNATURES[function].usage}."
    if function in (Function.MIN, Function.MAX) and len(call.arguments) == 1:
        of_pool = Function.HIGHEST if function is Function.MAX else Function.LOWEST
        fixes = f"{of_pool}(2d20) for the {of_pool} die, or {function}(d20, d20) to compare separate numbers"
        return f"dice tools disagree on {function} of one thing. Write {fixes}."
    numbers: dict[str, str] = {Function.HIGHEST: "max", Function.LOWEST: "min"}
    otherwise = f"; to compare numbers, write {numbers[function]}(a, b)" if function in numbers else ""
    return f"{function} is written like this: {SIGNATURES[function].usage}{otherwise}."


def two_pools(function: Function) -> str:
    fixes = f"{function}(pool(a, b)) for the {function} die of both, or {function}(a, b + 0) to roll how many to add up"
    return f"{function}(a, b) of two pools has two readings. Write {fixes}."
