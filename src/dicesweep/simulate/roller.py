"""Works out a resolved expression in a batch of trials, by walking its tree.

Start at `value_of`. Sums and tests are cheap, so they are worked out in idle trials too. All that is dear goes through
`_dear`, which sees only active trials.
"""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import Any, assert_never

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, terms, tree
from dicesweep.language.functions import Choosing, Function
from dicesweep.simulate import integers, lookups
from dicesweep.simulate.integers import Integers, Truth
from dicesweep.simulate.pools import hands as pools
from dicesweep.simulate.pools import ranking
from dicesweep.simulate.pools.cards import Decks
from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.throwing import DieInEachTrial, Rolling, Thrower, listed_die
from dicesweep.simulate.trials import Trials, Value

_ONE = tree.Number(1)
_FEW_DICE = 20
# Picking out the active trials costs as much as this many dice, one more for each trial, and three for each active one.
_DICE_WORTH_SPARING = 10_000


def value_of(node: tree.Node, trials: Trials, as_total: bool = False) -> Value:
    """A number, a pool or a deck. If it is wanted only `as_total`, its dice need not be kept apart."""
    return _CHEAP.get(type(node), _without_idle)(node, trials, as_total)


def number_of(node: tree.Node, trials: Trials) -> Integers:
    value = _CHEAP.get(type(node), _without_idle)(node, trials, True)
    return value if type(value) is Integers else trials.as_number(value, node)


def truth_of(node: tree.Node, trials: Trials) -> Truth:
    if type(node) is tree.Comparison:
        return _holds(node, trials)
    return number_of(node, trials).truth()


def _hands_of(node: tree.Node, trials: Trials) -> Hands:
    return trials.as_hands(value_of(node, trials))


def _decks_of(node: tree.Node, trials: Trials) -> Decks:
    decks = value_of(node, trials)
    assert isinstance(decks, Decks)
    return decks


def _settled(holds: Truth) -> Truth:
    """Plain true or false, if it is the same in every trial."""
    if isinstance(holds, bool):
        return holds
    count = np.count_nonzero(holds)
    return holds if 0 < count < len(holds) else bool(count)


@lru_cache(maxsize=4096)
def is_cheap(expression: tree.Expression) -> bool:
    """Whether it has no pools, decks, tables or choices."""
    functions = {node.function for node in expression.root.walk() if isinstance(node, terms.Apply)}
    return functions <= _OF_NUMBERS.keys() and expression.node_types <= {*_CHEAP, tree.Operation, terms.Binding}


# Cheap terms


def _arithmetic(node: tree.Arithmetic, trials: Trials, _: bool) -> Integers:
    result = number_of(node.first, trials)
    for link in node.rest:
        result = trials.calculate(result, link, number_of(link.operand, trials))
    return result


def _holds(node: tree.Comparison, trials: Trials) -> Truth:
    left = number_of(node.first, trials)
    holds: Truth = True
    for link in node.rest:
        if holds is False:
            break
        right = number_of(link.operand, trials if holds is True else trials.where(holds))
        holds, left = _both(holds, integers.compare(link.symbol, left, right)), right
    return holds


def _both(first: Truth, second: Truth) -> Truth:
    if isinstance(first, bool):
        return first and second
    return (second and first) if isinstance(second, bool) else first & second


def _negated(holds: Truth) -> Truth:
    return not holds if isinstance(holds, bool) else ~holds


def _logic(node: tree.Logic, trials: Trials, _: bool) -> Integers:
    """An operand counts only in the trials that those before it left undecided."""
    is_and = node.word == "and"
    undecided: Truth = True
    for operand in node.operands:
        if undecided is False:
            break
        holds = truth_of(operand, trials if undecided is True else trials.where(undecided))
        undecided = _both(undecided, holds if is_and else _negated(holds))
    return integers.of_truth(undecided if is_and else _negated(undecided))


def _conditional(node: tree.Conditional, trials: Trials, as_total: bool) -> Value:
    holds = _settled(truth_of(node.condition, trials))
    if isinstance(holds, bool):
        return value_of(node.yes if holds else node.no, trials, as_total)
    fails = ~holds
    if as_total:
        return integers.select(holds, number_of(node.yes, trials.where(holds)), number_of(node.no, trials.where(fails)))
    yes, no = value_of(node.yes, trials.where(holds)), value_of(node.no, trials.where(fails))
    if isinstance(yes, Integers) and isinstance(no, Integers):
        return integers.select(holds, yes, no)
    return pools.overlaid([(holds, trials.as_hands(yes)), (fails, trials.as_hands(no))])


def _bind(term: terms.Bind, trials: Trials, as_total: bool) -> Value:
    for binding in term.bindings:
        value = value_of(binding.term, trials)
        trials = trials.with_own_names()  # anew for each, so that a die which is rolled again sees what it first saw
        trials.names[binding.name] = value
    return value_of(term.body, trials, as_total)


def _apply(term: terms.Apply, trials: Trials, as_total: bool) -> Value:
    if of_numbers := _OF_NUMBERS.get(term.function):
        return of_numbers([number_of(item, trials) for item in term.arguments])
    return _without_idle(term, trials, as_total)


def _dice(node: tree.Dice, trials: Trials, as_total: bool) -> Value:
    """Dice such as 2d6 are cheap, unless many would be wasted on idle trials."""
    count, sides = node.count, node.sides
    if type(count) is not tree.Number or type(sides) is not tree.Number or node.reroll or node.explode or node.keeps:
        return _without_idle(node, trials, as_total)
    dice = count.value
    is_cheap = 0 < dice <= _FEW_DICE and 0 < sides.value <= limits.SIDES and (as_total or not trials.tools.rerolls)
    if not is_cheap or _would_be_wasted(dice, trials):
        return _without_idle(node, trials, as_total)
    trials.tools.make_room(dice * trials.count)
    faces = trials.tools.cup.roll(integers.constant(sides.value), dice, trials.count)
    return integers.column_sums(faces, 1, sides.value) if as_total or dice == 1 else Hands.full(faces, 1, sides.value)


def _would_be_wasted(dice: int, trials: Trials) -> bool:
    worth_sparing = _DICE_WORTH_SPARING + trials.count
    if not trials.masks or dice * trials.count <= worth_sparing:
        return False
    active = np.count_nonzero(trials.active())
    return dice * (trials.count - active) > worth_sparing + 3 * active


_OF_NUMBERS: dict[Function, Callable[[list[Integers]], Integers]] = {
    Function.MIN: partial(reduce, integers.minimum),
    Function.MAX: partial(reduce, integers.maximum),
    Function.ABS: lambda numbers: integers.absolute(numbers[0]),
}
_CHEAP: dict[type[tree.Node], Callable[[Any, Trials, bool], Value]] = {
    tree.Number: lambda node, trials, _: integers.constant(node.value),
    tree.Name: lambda node, trials, _: trials.names[node.name],
    tree.Arithmetic: _arithmetic,
    tree.Comparison: lambda node, trials, _: integers.of_truth(_holds(node, trials)),
    tree.Logic: _logic,
    tree.Not: lambda node, trials, _: integers.of_truth(_negated(truth_of(node.operand, trials))),
    tree.Conditional: _conditional,
    tree.Dice: _dice,
    terms.Quoted: lambda term, trials, as_total: value_of(term.term, trials.reading(term.source), as_total),
    terms.Bind: _bind,
    terms.Apply: _apply,
}


# Dear terms


def _without_idle(node: tree.Node, trials: Trials, as_total: bool) -> Value:
    def work(active: Trials) -> Value:
        value = _dear(node, active, as_total)
        return active.as_number(value, node) if as_total else value

    return trials.without_idle(work)


def _dear(node: tree.Node, trials: Trials, as_total: bool) -> Value:
    """No trial is idle here."""
    match node:
        case tree.Dice():
            return _thrown(node, trials, as_total)
        case terms.Repeat():
            return _repeat(node, trials, as_total)
        case terms.Apply():
            return _of_pools(node, trials)
        case terms.Passing(pool, tests):
            hands = _hands_of(pool, trials)
            passes = [tree.COMPARISONS[t.symbol](hands.faces, number_of(t.operand, trials).values) for t in tests]
            return hands.only(reduce(np.logical_and, passes))
        case terms.Lookup():
            return _lookup(node, trials, as_total)
        case terms.Copies(deck, face):
            return _decks_of(deck, trials).copies_of(face)
        case terms.SymbolCount(pool, symbol):
            return trials.tools.labels.count_symbol(_hands_of(pool, trials), symbol)
        case tree.Each():
            return _each(node, trials)
        case terms.Reroll(pool, chosen):
            return _reroll(_hands_of(pool, trials), _hands_of(chosen, trials), trials)
        case terms.Deck():
            return _deck(node, trials)
        case terms.Draw(count, deck):
            counts = trials.at_least(0, number_of(count, trials), faults.NEGATIVE_DRAW, node)
            decks = _decks_of(deck, trials)
            trials.tools.make_room(min(counts.tightened().high, decks.size().high) * trials.count)
            return decks.draw(counts, trials.tools.cup)
        case terms.Left(deck, drawn):
            return _decks_of(deck, trials).without(_hands_of(drawn, trials))
        case terms.Choose():
            return _choice(node, trials)
    raise TypeError(f"the simulation cannot roll a {type(node).__name__}")


def _count_of(node: tree.Dice, trials: Trials) -> Integers:
    counts = trials.at_least(0, number_of(node.count, trials), faults.NEGATIVE_DICE, node)
    return _with_room(trials.at_most(limits.DICE, counts, faults.TOO_MANY_DICE, node), node, trials)


def _with_room(counts: Integers, node: tree.Node, trials: Trials) -> Integers:
    """Tighten the counts, as every hand gets a place for as many dice as their upper bound."""
    counts = counts.tightened()
    trials.tools.make_room(counts.high * trials.count)
    trials.refuse_if(counts.high * trials.count > limits.DICE_IN_A_TRIAL, faults.TOO_MANY_IN_ALL, node)
    return counts


def _thrown(node: tree.Dice, trials: Trials, as_total: bool) -> Value:
    tools, counts = trials.tools, _count_of(node, trials)
    refuse_if = partial(trials.refuse_if, node=node)
    if isinstance(node.sides, tree.Faces):
        spans = [number for item in node.sides.listed for number in _span(item, trials)]
        die = listed_die(spans, [item.symbols for item in node.sides.listed], trials.count, tools, refuse_if)
    else:
        sides = trials.at_least(1, number_of(node.sides, trials), faults.NO_SIDES, node)
        sides = trials.at_most(limits.SIDES, sides, faults.TOO_MANY_SIDES, node)
        die = DieInEachTrial(sides, highest=sides)
    reroll, explode = (
        Rolling(trigger, number_of(trigger.bound, trials) if trigger.bound else die.highest) if trigger else None
        for trigger in (node.reroll, node.explode)
    )
    thrower = Thrower(die, reroll, explode, tools, refuse_if)
    thrower.check_ends(trials.count)
    hands = thrower.throw(counts, trials.count)
    if tools.rerolls and not as_total:
        hands = tools.remembering(hands, thrower.throw_again, node, thrower.varies)
    for keep in node.keeps:
        hands = _keep(hands, keep.kind, keep.count, node, trials)
    return hands


def _span(item: tree.Listed, trials: Trials) -> list[Integers]:
    low = number_of(item.low, trials) if item.low else integers.constant(0)
    return [low, number_of(item.high, trials) if item.high else low, number_of(item.copies, trials)]


def _keep(hands: Hands, kind: str, count: tree.Node, node: tree.Node, trials: Trials) -> Hands:
    counts = trials.at_least(0, number_of(count, trials), faults.NEGATIVE_KEEP, node)
    return ranking.keep(hands, kind, counts, trials.tools.labels)


def _of_pools(term: terms.Apply, trials: Trials) -> Value:
    function, (first, *rest), labels = term.function, term.arguments, trials.tools.labels
    hands = _hands_of(first, trials)
    match function:
        case Function.SIZE:
            return hands.size()
        case Function.HIGHEST | Function.TOP | Function.LOWEST | Function.BOTTOM:
            kind = "kh" if function in (Function.HIGHEST, Function.TOP) else "kl"
            kept = _keep(hands, kind, rest[0] if rest else _ONE, term, trials)
            return kept if function in (Function.TOP, Function.BOTTOM) else trials.as_number(kept, term)
        case Function.NTH:
            rank = trials.at_least(1, number_of(rest[0], trials), faults.NO_RANK, term)
            above = integers.subtract(rank, integers.constant(1))
            return trials.as_number(ranking.keep(ranking.keep(hands, "kh", rank, labels), "dh", above, labels), term)
        case Function.POOL | Function.FACES:
            parts = [hands, *(_hands_of(item, trials) for item in rest)]
            trials.tools.make_room(sum(part.held.size for part in parts))
            hands = pools.joined(parts)
            return hands if function is Function.POOL else ranking.distinct(hands, term.by_symbols, labels)
        case Function.MATCHES:
            return ranking.largest_set(hands, term.by_symbols, labels)
        case Function.RUN:
            return ranking.longest_run(hands, labels)
        case Function.SETS:
            return ranking.sets(hands, term.by_symbols, labels)
        case Function.WITHOUT:
            return ranking.without(hands, _hands_of(rest[0], trials), term.by_symbols, labels)
        case Function.BEATS:
            return ranking.pairs_won(hands, _hands_of(rest[0], trials), labels)
        case Function.MIN | Function.MAX | Function.ABS:
            raise TypeError(f"{function} takes numbers")
    assert_never(function)


def _one_die(body: tree.Node, trials: Trials, as_total: bool = False) -> Hands:
    """For each trial, a die that shows the body's total and all its symbols."""
    value = value_of(body, trials, as_total)
    has_symbols = not as_total and not isinstance(value, Integers)
    labels = trials.tools.labels.of_whole_hand(trials.as_hands(value)) if has_symbols else None
    return Hands.of_one_die(trials.as_number(value, body), trials.count, labels)


def _repeat(term: terms.Repeat, trials: Trials, as_total: bool) -> Hands:
    """All the repeats are rolled at once, each as a trial of its own."""
    counts = trials.at_least(0, number_of(term.count, trials), faults.NEGATIVE_REPEAT, term)
    counts = _with_room(trials.at_most(limits.DICE, counts, faults.TOO_MANY_DICE, term), term, trials)
    held = pools.first_places(counts, counts.high, trials.count)
    if not counts.high:
        return Hands(held.view(np.int8), held, 0, 0)
    repeats = trials.repeated(counts.high)
    dice = _one_die(term.body, repeats if counts.is_constant else repeats.where(held.ravel()), as_total)
    hands = dice.rearranged(lambda table: table.reshape(held.shape))
    hands = hands if counts.is_constant else hands.only(held)
    if as_total:
        return hands
    return trials.tools.remembering(hands, lambda again: _one_die(term.body, trials.at(again)), term, varies=True)


def _each(term: tree.Each, trials: Trials) -> Hands:
    """Each place of each hand becomes a trial of its own, which is idle if it holds no die."""
    hands = _hands_of(term.pool, trials)
    if not hands.places:
        return hands
    dice, each = hands.rearranged(lambda table: table.reshape(1, -1)), trials.repeated(hands.places)
    each.names[term.variable] = dice
    passes = dice.held[0]
    if term.test:
        passes = passes & truth_of(term.test, each.where(passes))
    results = dice if term.only_filters else _one_die(term.body, each.where(passes))
    return results.only(passes).rearranged(lambda table: table.reshape(hands.held.shape))


def _reroll(hands: Hands, chosen: Hands, trials: Trials) -> Hands:
    """Each fresh die takes the place of the old one. Any that its explosions add come after the rest."""
    tools = trials.tools
    is_chosen = ranking.places_of(chosen, hands, tools.labels)
    old = hands.rearranged(lambda table: table.reshape(1, -1))  # each die as a trial of its own
    positions = is_chosen.ravel().nonzero()[0]
    if not len(positions):
        return hands
    origins = tools.labels.origins().take(old.table("labels")[0].take(positions))
    parts = [(~is_chosen.ravel(), old)]
    for origin in range(origins.min(), int(origins.max()) + 1):
        if len(own := positions[origins == origin]):
            fresh = tools.rollers[origin](old.table("rolled_in")[0].take(own))
            tools.make_room(fresh.places * old.trials)
            fresh = fresh.spread(own, old.trials)
            parts.append((fresh.held, fresh))
    return pools.overlaid(parts).rearranged(lambda table: table.reshape(-1, trials.count))


def _lookup(term: terms.Lookup, trials: Trials, as_total: bool) -> Value:
    keys = number_of(term.key, trials)
    table = lookups.indexed(term, shares_dice=not (trials.tools.player and trials.tools.rerolls))
    rows = table.rows_for(keys, trials.count)
    if rows.min() == lookups.NO_ROW:
        missing = keys.array(trials.count)[rows == lookups.NO_ROW].min()
        raise trials.expression.error(term.if_none.format(missing), term.at)

    def rolled(pattern: lookups.RowPattern, places: Array, there: Trials) -> Value:
        for name, column in pattern.columns.items():
            there.names[name] = column.rearranged(lambda numbers: numbers.take(places))
        return value_of(pattern.term, there, as_total)

    if len(table.patterns) == 1:
        return rolled(table.patterns[0], rows, trials.with_own_names())
    patterns = table.pattern_of_row.take(rows)
    order = patterns.astype(integers.type_for(0, len(table.patterns))).argsort(kind="stable")
    numbers, hands = [], []
    for own in np.split(order, np.diff(patterns[order]).nonzero()[0] + 1):
        there = trials.at(own)
        value = rolled(table.patterns[patterns[own[0]]], table.place_in_pattern.take(rows.take(own)), there)
        if as_total or isinstance(value, Integers):
            numbers.append((own, there.as_number(value, term)))
        else:
            hands.append((own, there.as_hands(value)))
    if not hands:
        return integers.collected(numbers, trials.count)
    hands += [(own, Hands.of_one_die(number, len(own))) for own, number in numbers]
    trials.tools.make_room(max(part.places for _, part in hands) * trials.count)
    return pools.collected(hands, trials.count)


def _choice(term: terms.Choose, trials: Trials) -> Value:
    def ask(asked: Trials) -> Value:
        assert asked.tools.player
        picked = asked.tools.player.pick(term, lambda name: asked.as_hands(asked.names[name]), asked.count, asked.tools)
        return picked if isinstance(picked, Hands) else integers.measured(picked)

    is_made = np.broadcast_to(truth_of(term.is_made, trials), trials.count)
    picked = trials.where(is_made).without_idle(ask)
    if term.pool is None:
        return trials.as_number(picked, term)
    dice = trials.as_hands(picked).only(is_made)
    return _reroll(_hands_of(term.pool, trials), dice, trials) if term.way is Choosing.CHOOSE_REROLL else dice


def _deck(term: terms.Deck, trials: Trials) -> Decks:
    copies = [trials.at_least(0, number_of(count, trials), faults.NEGATIVE_COPIES, term) for count in term.copies]
    copies = [trials.at_most(limits.CARDS, count, faults.TOO_MANY_CARDS, term) for count in copies]
    trials.tools.make_room(len(copies) * trials.count)
    symbols = [face.symbols for face in term.faces]
    labels = trials.tools.labels.of(symbols) if any(symbols) else None
    decks = Decks(term.faces, labels, integers.stacked(copies, trials.count), max(count.high for count in copies))
    if term.whole:
        size = trials.at_least(1, decks.size(), faults.EMPTY_DECK, term)
        trials.at_most(limits.CARDS, size, faults.TOO_MANY_CARDS, term)
    return decks
