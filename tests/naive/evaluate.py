"""What an expression means. These functions are experiments: each plays out one way that the dice can fall."""

import math
import operator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, pairwise

from naive import pools
from naive.chance import RefusedError, give_up, odds_of, pick, pick_evenly, remembered
from naive.die_tests import DIE, POOL, is_pool, split_test
from naive.pools import Die, Kind, as_one_die, dice_of, hand, how_many, total
from naive.sheets import NOBODY, Member, Row, Team
from naive.study import Cell, Function, Table
from naive.syntax import Node

YES_AND_NO = {"yes": 1, "on": 1, "true": 1, "no": 0, "off": 0, "false": 0}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}
COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
KEEP = {
    "kh": pools.top,
    "kl": pools.bottom,
    "dh": lambda dice, count: pools.less(dice, pools.top(dice, count)),
    "dl": lambda dice, count: pools.less(dice, pools.bottom(dice, count)),
}
ROUNDINGS = {"floor": math.floor, "ceil": math.ceil, "round": lambda value: math.floor(value + Fraction(1, 2))}
OF_GENERATED_NUMBERS = {
    "any": lambda values: int(any(values)),
    "all": lambda values: int(all(values)),
    "sum": sum,
    "min": lambda values: min(values, default=0),
    "max": lambda values: max(values, default=0),
}
RAREST_EXPLOSION = 1e-7  # a longer run of explosions than this is left out of the odds


@dataclass(frozen=True)
class Scope:
    """What an expression can see."""

    cell: Cell
    # The axes, the teams, the state, the entries above, and the cards left in each deck. In a round's lines an axis is
    # still a rule, which is rolled each time it is read.
    values: dict
    rules: dict  # the rule of each name that `repeat` rolls again, in the order written
    variables: dict = field(default_factory=dict)  # a definition's arguments, and the die of each `each` around
    arguments: dict = field(default_factory=dict)  # in a definition's body, the rule of each argument
    caller: "Scope | None" = None  # and the scope of those rules
    exact: bool = False  # inside chance, floor, ceil or round, where / does not round

    def visible(self):
        return YES_AND_NO | {"nobody": NOBODY} | self.values | self.variables

    def contents(self):
        """List all that a value could depend on, as pairs of a name and what it holds."""
        call = self.caller and (tuple(self.arguments.values()), self.caller.contents())
        return (*self.values.items(), *self.variables.items(), ("the call", call))

    def rounding(self):
        """Give the scope of a count or a key, where / always rounds down."""
        return replace(self, exact=False)

    def adding(self, variables):
        return replace(self, variables=self.variables | variables)


@dataclass(frozen=True)
class Choice:
    """The value of an entry whose player has yet to choose."""

    options: tuple  # in the order that breaks ties
    rerolled_from: tuple | None = None  # the pool, if the options are dice of it to roll again

    def take(self, option):
        return option if self.rerolled_from is None else pools.roll_again(self.rerolled_from, option)


def evaluate(node, scope):
    """Give the expression's value. To save time, its odds are listed once for each setting of the names it uses."""
    if (
        node.kind in ("number", "word", "row", "name") or "draw" in node.names
    ):  # a draw changes the deck, so it must really be made
        return _meaning(node, scope)
    used = remembered(("names", node), _names_behind, node, scope.cell)
    if any(name.startswith(".") for name in used):  # a field's rule may use the axes
        used = used | scope.cell.axes.keys()
    seen = tuple((name, value) for name, value in scope.contents() if name in used or "repeat" in used)
    return pick(remembered((node, seen), odds_of, _meaning, node, scope))


def number(node, scope):
    return _as_number(evaluate(node, scope))


def kept(value, cell):
    """Give what the state makes of a value: a pool becomes its total, and a profile whose label is a number, that."""
    is_a_profile = isinstance(value, Row) and value.sheet in cell.study.get("grid", {})
    return int(value.label) if is_a_profile and value.label.isdigit() else total(value)


def _operand(node, scope):
    value = evaluate(node, scope)
    return value if isinstance(value, Team) else _as_number(value)


def _as_number(value):
    if isinstance(value, Member):
        return int(value != NOBODY)
    return int(value.label) if isinstance(value, Row) else total(value)  # a profile may have a number for its label


def _with_its_word(node, scope):
    """Give an expression's value, and what it is beside a word: a cell's text, a row's key or an axis's label."""
    if node.kind == "dot":
        owner, word = evaluate(node.parts[0], scope), node.parts[1]
        value = _dotted(node, owner, scope)
        if f".{word}" in scope.values:  # a line may have changed it
            return value, value.label if isinstance(value, Row) else value or ""
        return value, owner.texts.get(word, "") if isinstance(owner, Row) else "" if owner == 0 else None
    value = evaluate(node, scope)
    if isinstance(value, Row | str):
        return value, value.label if isinstance(value, Row) else value
    return value, scope.cell.label_words.get(node.parts[0]) if node.kind == "name" else None


def _dotted(node, row, scope):
    """Count a pool's symbol, or read a row's field. Its dice are one roll only if it is read straight from an axis."""
    owner, column = node.parts
    if not isinstance(row, Row):
        return as_one_die(row).symbols.count(column)
    if isinstance(row, Member) and f".{column}" in scope.values:
        blank = () if column in scope.cell.pile_fields else 0
        return blank if row == NOBODY else scope.values[f".{column}"][row.place]
    name = owner.parts[0] if owner.kind == "name" else None
    if f"{name}.{column}" in scope.values and name not in scope.variables:
        return scope.values[f"{name}.{column}"]
    return evaluate(row.rules[column], Scope(scope.cell, scope.values, scope.rules)) if column in row.rules else 0


def set_field(scope, member, field, value):
    column = list(scope.values[f".{field}"])
    column[member.place] = value
    scope.values[f".{field}"] = tuple(column)


def _compared(signs, sides, scope):
    values, words = zip(*(_with_its_word(side, scope) for side in sides), strict=True)
    if Member in map(type, values) and all(isinstance(value, Member) or value == 0 for value in values):
        words = [value or NOBODY for value in values]  # a field that is yet to be set holds 0
    elif not any(isinstance(value, Row | str) for value in values) or None in words:
        words = [int(value.label) if isinstance(value, Row) else total(value) for value in values]
    return int(all(COMPARE[sign](a, b) for sign, (a, b) in zip(signs, pairwise(words), strict=True)))


def _key(node, scope, is_a_word):
    return _with_its_word(node, scope.rounding())[1] if is_a_word else number(node, scope.rounding())


def _names_behind(node, cell):
    """Find the names that an expression uses, also by way of the definitions that it calls."""
    names = set(node.names)
    for called in node.names & cell.definitions.keys():
        match cell.definitions[called]:
            case Function(parameters, body):
                names |= _names_behind(body, cell) - set(parameters)
            case Table() as table:
                names = names.union(*(_names_behind(rule, cell) for rule in table.rules()))
    return names


def _meaning(node, scope):
    match node:
        case Node("number" | "word" | "row", [value]):
            return value
        case Node("name", [name]):
            value = scope.visible()[name]
            return evaluate(value, Scope(scope.cell, scope.values, {})) if isinstance(value, Node) else value
        case Node("cards", [listed]):
            return hand(faces_of(listed, scope.rounding()))
        case Node("dot", [owner, _]):
            return _dotted(node, evaluate(owner, scope), scope)
        case Node("dice"):
            return _dice(node, scope.rounding())
        case Node("arithmetic", [sign, left, right]):
            a, b = _operand(left, scope), _operand(right, scope)
            if isinstance(a, Team):
                return Team(a.members + b.members)
            if sign in "/%" and b == 0:
                raise RefusedError("a division by zero")
            if sign == "/" and (scope.exact or Fraction in (type(a), type(b))):
                return Fraction(a) / b
            return ARITHMETIC[sign](a, b)
        case Node("compare", [signs, *sides]):
            return _compared(signs, sides, scope)
        case Node("not", [test]):
            return int(not number(test, scope))
        case Node("and", [left, right]):
            return int(number(left, scope) != 0 and number(right, scope) != 0)
        case Node("or", [left, right]):
            return int(number(left, scope) != 0 or number(right, scope) != 0)
        case Node("if", [test, yes, no]):
            return evaluate(yes if number(test, scope) else no, scope)
        case Node("given", [measure, condition]):
            return number(measure, scope) if number(condition, scope) else None
        case Node("call", [name, *arguments]) if name in scope.cell.definitions:
            return _call(scope.cell.definitions[name], arguments, scope)
        case Node("call", [name, *arguments]) if name in scope.cell.sheets:
            sheet = scope.cell.sheets[name]
            words = [sheet.rows[0].rules[column].kind == "word" for column in sheet.key]
            return sheet.find([_key(key, scope, is_a_word) for key, is_a_word in zip(arguments, words, strict=True)])
        case Node("call", [name, label]) if isinstance(scope.values.get(name), Team):
            label = _key(label, scope, is_a_word=True)
            return next((member for member in scope.values[name].members if member.label == label), NOBODY)
        case Node("call", [name, Node("for") as loop]) if name != "each":
            return _generated(name, loop, scope)
        case Node("call", [name, argument]) if name in ROUNDINGS:
            return ROUNDINGS[name](number(argument, replace(scope, exact=True)))
        case Node("call", [name, *arguments]) if name in pools.FUNCTIONS:
            scope = scope if name in pools.OF_NUMBERS else scope.rounding()
            return pools.FUNCTIONS[name](*[evaluate(argument, scope) for argument in arguments])
        case Node("call", [name, *arguments]):
            return _FORMS[name](scope, *arguments)
    raise AssertionError(f"a {node.kind} cannot stand here")


def _call(definition, arguments, scope):
    if isinstance(definition, Function):
        rules = dict(zip(definition.parameters, arguments, strict=True))
        variables = {name: evaluate(rule, scope) for name, rule in rules.items()}
        return evaluate(
            definition.body, replace(scope, variables=variables, arguments=rules, caller=scope, exact=False)
        )
    key = _key(*arguments, scope, is_a_word=isinstance(definition.rows[0][0], str))
    rule = next((rule for low, high, rule in definition.rows if low <= key <= high), definition.otherwise)
    if rule is None:
        raise RefusedError(f"a table has no row for {key}")
    return evaluate(rule, Scope(scope.cell, scope.values, scope.rules))


# Dice terms


def faces_of(listed, scope):
    """List a die's faces, or a deck's cards."""
    faces, numbered = [], any(face.parts[0] for face in listed)
    for face in listed:
        low, high, symbols, copies = face.parts
        first = number(low, scope) if low else 0
        last = number(high, scope) if high else first
        shown = tuple(sorted(symbols, reverse=True))
        faces += [Die(value, shown, numbered) for value in range(first, last + 1)] * how_many(evaluate(copies, scope))
    return faces


def _dice(node, scope):
    """Roll a dice term. Its modifiers apply in the order reroll, explode, keep, count."""
    count, listed, modifiers = node.parts
    count, faces = how_many(evaluate(count, scope)), faces_of(listed, scope)
    if not faces:
        raise RefusedError("a die has no sides")
    triggers, keeps = {}, []  # a trigger is a comparison and a number
    for letters, sign, amount in modifiers:
        if letters in KEEP:
            keeps.append((KEEP[letters], number(amount, scope) if amount else 1))
        else:
            triggers[letters] = sign, number(amount, scope) if amount else max(face.number for face in faces)

    def sets_off(letters, die):
        return letters in triggers and COMPARE[triggers[letters][0]](die.number, triggers[letters][1])

    def throw():
        die = pick_evenly([face for face in faces if not sets_off("rr", face)])
        return pick_evenly(faces) if sets_off("ro", die) else die

    def explodes(die):
        return sets_off("!", die) or sets_off("!!", die)

    def with_extra_rolls(odds):
        again = sum(chance for die, chance in odds.items() if explodes(die))
        dice = [pick(odds)]
        while explodes(dice[-1]):
            if again == 1:
                raise RefusedError("a die explodes for ever")
            if again ** len(dice) < RAREST_EXPLOSION:
                give_up()
            dice.append(pick(odds))
        return hand(dice)

    term = node, tuple(faces), tuple(triggers.items())
    one_die = remembered(("one die", term), lambda: odds_of(with_extra_rolls, odds_of(throw)))
    if "!" in triggers:
        dice = pick(remembered((count, term), pools.join_rolls, [one_die] * count))
    else:
        kind = remembered(("kind", term), Kind, lambda: as_one_die(pick(one_die)), node.written)
        dice = pools.roll([kind] * count)
    for keep, amount in keeps:
        dice = keep(dice, amount)
    return sum(sets_off("cs", die) for die in dice) if "cs" in triggers else dice


# Rolling again, and testing each die


def _rolled_afresh(scope, names, shared):
    """Give the scope once these names, and all that they are made from, are rolled again, except for the shared."""
    shared = shared | {name for name, value in scope.visible().items() if isinstance(value, Row)}
    afresh = names - shared - scope.variables.keys()
    if scope.caller:
        rules = {name: rule for name, rule in scope.arguments.items() if name in names - shared}
        behind = afresh.union(*(_names_behind(rule, scope.cell) for rule in rules.values()))
        caller = _rolled_afresh(scope.caller, behind, shared - scope.variables.keys())
        variables = {name: evaluate(rule, caller) for name, rule in rules.items()}
        return replace(scope.adding(variables), values=caller.values, caller=caller)
    for name, rule in reversed(scope.rules.items()):
        if name in afresh:
            afresh |= _names_behind(rule, scope.cell) - shared
    values = dict(scope.values)
    for name, rule in scope.rules.items():
        if name in afresh:
            values[name] = evaluate(rule, Scope(scope.cell, values, scope.rules))
    return replace(scope, values=values)


def _repeat(scope, count, body, same=None):
    def once():
        afresh = _rolled_afresh(scope, _names_behind(body, scope.cell), same.names if same else set())
        return as_one_die(evaluate(body, afresh))

    times = how_many(evaluate(count, scope.rounding()))
    if not times:
        return ()
    return pools.roll([remembered(("repeat", body, scope.contents()), Kind, once, body.written)] * times)


def _pool_names(scope):
    for name, value in scope.visible().items():
        if isinstance(value, tuple) or (isinstance(value, Node) and is_pool(value, {}, set())):
            yield name
        elif isinstance(value, Row):
            yield from (f"{name}.{column}" for column, rule in value.rules.items() if is_pool(rule, {}, set()))
            yield from (f"{name}.{field}" for field in scope.cell.pile_fields)


def _tested(scope, test):
    """Give the pool that a test is about, and the dice of it that pass."""
    pool_names = frozenset(_pool_names(scope))
    of_one_die, parts = remembered((test, pool_names), split_test, test, scope.cell.definitions, pool_names)
    shared = {name: evaluate(part, scope) for name, part in parts.items()}
    dice = dice_of(shared[POOL])
    return dice, tuple(die for die in dice if number(of_one_die, scope.adding(shared | {DIE: (die,)})))


def _reroll(scope, test, most=None):
    dice, passing = _tested(scope, test)
    return pools.roll_again(dice, pools.bottom(passing, evaluate(most, scope)) if most else passing)


def _chance(scope, argument):
    chance = min(1, max(0, number(argument, replace(scope, exact=True))))
    return pick({result: Fraction(odds) for result, odds in ((1, chance), (0, 1 - chance)) if odds})


# Generators


def _items(source, scope):
    """List what a loop goes through: numbers, members, or dice from the lowest, each as a pool of one."""
    if source.kind == "range":
        return _listed(source, scope.rounding())
    value = evaluate(source, scope)
    return list(value.members) if isinstance(value, Team) else [(die,) for die in reversed(dice_of(value))]


def in_order(variable, source, key, scope):
    items = _items(source, scope)
    return sorted(items, key=lambda item: number(key, scope.adding({variable: item}))) if key else items


def _only_filters(loop):
    body, variable, *_ = loop.parts
    return body.kind == "name" and body.parts == (variable,)


def _each(scope, loop):
    body, variable, source, test, _ = loop.parts

    def result(item):
        own = scope.adding({variable: item})
        if test and not number(test, own):
            return ()
        return dice_of(item) if _only_filters(loop) else (as_one_die(evaluate(body, own)),)

    items = tuple(_items(source, scope))
    return pick(remembered((loop, items, scope.contents()), pools.join_rolls, (odds_of(result, x) for x in items)))


def _generated(function, loop, scope):
    body, variable, source, test, key = loop.parts
    scopes = [scope.adding({variable: item}) for item in in_order(variable, source, key, scope)]
    scopes = [own for own in scopes if test is None or number(test, own)]
    if function in OF_GENERATED_NUMBERS:
        return OF_GENERATED_NUMBERS[function](number(body, own) for own in scopes)
    if scopes and function == "choose":
        return Choice(tuple(evaluate(body, own) for own in scopes))
    if scopes:
        return evaluate(body, scopes[0 if function == "first" else pick_evenly(range(len(scopes)))])
    if source.kind != "range" and _only_filters(loop):
        if isinstance(evaluate(source, scope), Team):
            return NOBODY
        if function != "choose":
            return ()  # no card, which is 0 as a number
    return Choice(()) if function == "choose" else 0


# Cards


def _draw(scope, count, deck):
    count = how_many(evaluate(count, scope.rounding()))
    member = evaluate(deck.parts[0], scope) if deck.kind == "dot" else None
    cards = _dotted(deck, member, scope) if member else evaluate(deck, scope)
    drawn = pick(remembered(("draw", count, cards), odds_of, pools.draw, count, cards))
    if member is None:
        scope.values[deck.parts[0]] = pools.less(cards, drawn)
    elif drawn:
        set_field(scope, member, deck.parts[1], pools.less(cards, drawn))
    return drawn


# Choices


def _listed(node, scope):
    """List the numbers that a range, or a single number, stands for."""
    if node.kind == "range":
        low, high = node.parts
        return list(range(number(low, scope), number(high, scope) + 1))
    return [number(node, scope)]


def _handfuls(dice, sizes):
    """List the ways to pick so many dice: the fewest first, and then the lowest."""
    ways = (hand(picked) for size in sizes if size >= 0 for picked in combinations(dice[::-1], size))
    return tuple(dict.fromkeys(ways))


def _choose(scope, *options):
    listed = [
        _listed(one, scope) if one.kind == "range" else [kept(evaluate(one, scope), scope.cell)] for one in options
    ]
    return Choice(tuple(value for values in listed for value in values))


def _choose_dice(scope, pool, sizes=None):
    dice = dice_of(evaluate(pool, scope))
    return Choice(_handfuls(dice, _listed(sizes, scope) if sizes else range(len(dice) + 1)))


def _choose_reroll(scope, pool, most=None):
    dice = dice_of(evaluate(pool, scope))
    most = how_many(evaluate(most, scope)) if most else len(dice)
    return Choice(_handfuls(dice, range(most + 1)), rerolled_from=dice)


# These functions decide for themselves when their arguments are worked out.
_FORMS = {
    "chance": _chance,
    "repeat": _repeat,
    "each": _each,
    "count": lambda scope, test: len(_tested(scope, test)[1]),
    "only": lambda scope, test: _tested(scope, test)[1],
    "reroll": _reroll,
    "draw": _draw,
    "left": lambda scope, deck: evaluate(deck, scope),
    "choose": _choose,
    "choose_dice": _choose_dice,
    "choose_reroll": _choose_reroll,
}
