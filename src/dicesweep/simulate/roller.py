"""Rolls the terms that are not cheap: pools and their functions, repeats, tables, decks and choices.

Start at `_roll`. The sums and tests inside such a term go back through `value_of`, to be translated like any others.
"""

from dataclasses import replace
from functools import lru_cache, partial, reduce
from typing import assert_never

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.common.identity_keys import ByIdentity
from dicesweep.language import faults, terms, tree
from dicesweep.language.functions import Choosing, Function
from dicesweep.simulate import integers, lookups
from dicesweep.simulate.integers import Integers
from dicesweep.simulate.logs import Chosen, Counted, Thrown
from dicesweep.simulate.pools import hands as pools
from dicesweep.simulate.pools import ranking
from dicesweep.simulate.pools.cards import Decks
from dicesweep.simulate.pools.hands import Hands
from dicesweep.simulate.pools.throwing import DieInEachTrial, Rolling, Thrower, listed_die
from dicesweep.simulate.routines.instructions import Request
from dicesweep.simulate.routines.routine import Routine
from dicesweep.simulate.routines.translator import needs_no_translation, translate
from dicesweep.simulate.trials import Trials, Value

_ONE = tree.Number(1)


def routine_for(request: Request) -> Routine:
    """The routine is kept, as all the cells that differ only in whole numbers share their statements."""
    statements, results, *settings = request
    return _routine(ByIdentity((*statements, *results), request), len(statements), *settings)


@lru_cache(maxsize=256)
def _routine(request: ByIdentity[Request], *_: object) -> Routine:
    return Routine(translate(request.value), _roll)


@lru_cache(maxsize=8192)
def _routine_of_term(term: ByIdentity[tuple[tree.Node, tree.Expression]], as_total: bool, *settings: bool) -> Routine:
    node, expression = term.value
    return Routine(translate(Request([], [replace(expression, root=node)], as_total, True, *settings)), _roll)


def value_of(node: tree.Node, trials: Trials, as_total: bool = False) -> Value:
    """A number, a pool or a deck. If it is wanted only `as_total`, its dice need not be kept apart."""
    if isinstance(node, tree.Number):
        return integers.constant(node.value)
    if isinstance(node, tree.Name):
        value = trials.names[node.name]
    elif trials.active is None and needs_no_translation(node):
        value = _roll(node, trials, as_total)
        value = trials.as_number(value, node) if as_total else value
    else:
        term = node, trials.expression
        (value,) = _routine_of_term(ByIdentity(term, term), as_total, trials.tools.rerolls, bool(trials.logs)).run(
            trials
        )
    # A routine's bounds depend on the cells that it met before, and must not decide how many dice are rolled.
    return value.tightened() if isinstance(value, Integers) else value


def number_of(node: tree.Node, trials: Trials) -> Integers:
    value = value_of(node, trials, as_total=True)
    return value if isinstance(value, Integers) else trials.as_number(value, node).tightened()


def _hands_of(node: tree.Node, trials: Trials) -> Hands:
    return trials.as_hands(value_of(node, trials))


def _decks_of(node: tree.Node, trials: Trials) -> Decks:
    decks = value_of(node, trials)
    assert isinstance(decks, Decks)
    return decks


def _at_least(least: int, number: tree.Node, problem: str, term: tree.Node, trials: Trials) -> Integers:
    found = number_of(number, trials)
    trials.refuse_if(found.low < least, problem, term)
    return found


def _roll(term: tree.Node, trials: Trials, as_total: bool) -> Value:
    """No trial is idle here."""
    match node := terms.as_term(term):
        case tree.Dice():
            return _thrown(node, trials, as_total)
        case terms.Repeat():
            return _repeat(node, trials, as_total)
        case tree.Conditional():
            return _one_of_two(node, trials)
        case terms.Apply(Function.SIZE, (terms.Passing() as passing,)):  # a count, which has no use for the faces
            hands, passes = _tested(passing, trials)
            return _counted(integers.column_counts(passes & hands.held), node, trials)
        case terms.Apply(Function.SIZE, (pool,)):
            held = value_of(pool, trials)
            return (held if isinstance(held, Decks) else trials.as_hands(held)).size()
        case terms.Apply():
            return _counted(_of_pools(node, trials), node, trials)
        case terms.Passing():
            hands, passes = _tested(node, trials)
            return hands.only(passes)
        case terms.Lookup():
            return _lookup(node, trials, as_total)
        case terms.Copies(cards, face):
            if isinstance(held := value_of(cards, trials), Decks):
                return held.copies_of(face)
            return trials.tools.labels.count_face(trials.as_hands(held), face)
        case terms.SymbolCount(pool, symbol):
            if isinstance(held := value_of(pool, trials), Decks):
                return held.count_symbol(symbol)
            return trials.tools.labels.count_symbol(trials.as_hands(held), symbol)
        case tree.Each():
            return _each(node, trials)
        case terms.Reroll(pool, chosen):
            return _reroll(_hands_of(pool, trials), _hands_of(chosen, trials), node, trials)
        case terms.Deck():
            return _deck(node, trials)
        case terms.Draw(count, deck):
            counts = _at_least(0, count, faults.NEGATIVE_DRAW, node, trials)
            decks = _decks_of(deck, trials)
            trials.tools.make_room(min(counts.high, decks.size().high) * trials.count)
            drawn = decks.draw(counts, trials.tools.cup)
            return _noted(drawn, node, trials.where(counts.truth())) if trials.logs else drawn
        case terms.Left(deck, drawn):
            return _decks_of(deck, trials).without(_hands_of(drawn, trials))
        case terms.Choose():
            return _choice(node, trials)
        case (
            tree.Number()
            | tree.Name()
            | tree.Arithmetic()
            | tree.Comparison()
            | tree.Logic()
            | tree.Not()
            | terms.Chance()
            | terms.Quoted()
            | terms.Bind()
        ):
            raise TypeError(f"a {type(node).__name__} is cheap, so it is always translated into instructions")
    assert_never(node)


def _tested(node: terms.Passing, trials: Trials) -> tuple[Hands, Array]:
    """The pool, and a table that marks the places whose faces pass."""
    hands = _hands_of(node.pool, trials)
    passes = [tree.COMPARISONS[t.symbol](hands.faces, number_of(t.operand, trials).values) for t in node.tests]
    return hands, reduce(np.logical_and, passes)


def _one_of_two(node: tree.Conditional, trials: Trials) -> Value:
    """An `if` whose branches may be pools."""
    holds = number_of(node.condition, trials).truth()
    if isinstance(holds, bool):
        return value_of(node.yes if holds else node.no, trials)
    branches = (holds, node.yes), (~holds, node.no)
    return pools.overlaid([(taken, _hands_of(branch, trials.where(taken))) for taken, branch in branches])


def _count_of(node: tree.Dice | terms.Repeat, if_negative: str, trials: Trials) -> Integers:
    counts = _at_least(0, node.count, if_negative, node, trials)
    trials.refuse_if(counts.high > limits.DICE, faults.TOO_MANY_DICE, node)
    trials.tools.make_room(counts.high * trials.count)
    trials.refuse_if(counts.high * trials.count > limits.DICE_IN_A_TRIAL, faults.TOO_MANY_IN_ALL, node)
    return counts


def _thrown(node: tree.Dice, trials: Trials, as_total: bool) -> Value:
    tools, counts = trials.tools, _count_of(node, faults.NEGATIVE_DICE, trials)
    refuse_if = partial(trials.refuse_if, node=node)
    if isinstance(node.sides, tree.Faces):
        spans = [number for item in node.sides.listed for number in _span(item, trials)]
        die = listed_die(spans, [item.symbols for item in node.sides.listed], trials.count, tools, refuse_if)
    else:
        sides = _at_least(1, node.sides, faults.NO_SIDES, node, trials)
        refuse_if(sides.high > limits.SIDES, faults.TOO_MANY_SIDES)
        die = DieInEachTrial(sides, highest=sides)
    reroll, explode = (
        Rolling(trigger, number_of(trigger.bound, trials) if trigger.bound else die.highest) if trigger else None
        for trigger in (node.reroll, node.explode)
    )
    thrower = Thrower(die, reroll, explode, tools, refuse_if, is_watched=bool(trials.logs))
    thrower.check_ends(trials.count)
    hands = thrower.throw(counts, trials.count, as_total and not node.keeps)
    if tools.rerolls and not as_total:
        hands = tools.remembering(hands, thrower.throw_again, node, thrower.varies)
    kept = hands
    for keep in node.keeps:
        kept = _keep(kept, keep.kind, keep.count, node, trials)
    for trial, log in trials.watched():
        history = thrower.history(hands, trial) if reroll or explode else []
        plain_sides = 0 if die.listed or reroll or explode or node.keeps else die.sides.in_trial(trial)
        faces, counted = trials.faces_in(hands, trial), trials.faces_in(kept, trial) if node.keeps else None
        is_a_pool = not (as_total or tools.player)  # for a player to see, all dice are kept apart
        log.add(Thrown(node, trials.expression, faces, plain_sides, history, counted, is_a_pool))
    return kept


def _noted(hands: Hands, term: tree.Node, trials: Trials) -> Hands:
    for trial, log in trials.watched():
        log.add(Thrown(term, trials.expression, trials.faces_in(hands, trial)))
    return hands


def _counted(value: Value, term: tree.Node, trials: Trials) -> Value:
    if trials.logs and isinstance(value, Integers) and not terms.rolls_nothing(term):
        for trial, log in trials.watched():
            log.add(Counted(trials.expression.text_of(term), value.in_trial(trial)))
    return value


def _span(item: tree.Listed, trials: Trials) -> list[Integers]:
    low = number_of(item.low, trials) if item.low else integers.constant(0)
    return [low, number_of(item.high, trials) if item.high else low, number_of(item.copies, trials)]


def _keep(hands: Hands, kind: str, count: tree.Node, node: tree.Node, trials: Trials) -> Hands:
    counts = _at_least(0, count, faults.NEGATIVE_KEEP, node, trials)
    return ranking.keep(hands, kind, counts, trials.tools.labels)


def _of_pools(term: terms.Apply, trials: Trials) -> Value:
    function, (first, *rest), labels = term.function, term.arguments, trials.tools.labels
    hands = _hands_of(first, trials)
    match function:
        case Function.HIGHEST | Function.TOP | Function.LOWEST | Function.BOTTOM:
            kind = "kh" if function in (Function.HIGHEST, Function.TOP) else "kl"
            kept = _keep(hands, kind, rest[0] if rest else _ONE, term, trials)
            return kept if function in (Function.TOP, Function.BOTTOM) else trials.as_number(kept, term)
        case Function.NTH:
            rank = _at_least(1, rest[0], faults.NO_RANK, term, trials)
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
        case Function.MIN | Function.MAX | Function.ABS | Function.SIZE:
            raise TypeError(f"{function} is worked out elsewhere")
    assert_never(function)


def _one_die(body: tree.Node, trials: Trials, as_total: bool = False) -> Hands:
    """For each trial, a die that shows the body's total and all its symbols."""
    value = value_of(body, trials, as_total)
    has_symbols = not as_total and not isinstance(value, Integers)
    labels = trials.tools.labels.of_whole_hand(trials.as_hands(value)) if has_symbols else None
    return Hands.of_one_die(trials.as_number(value, body), trials.count, labels)


def _repeat(term: terms.Repeat, trials: Trials, as_total: bool) -> Hands:
    """All the repeats are rolled at once, each as a trial of its own."""
    counts = _count_of(term, faults.NEGATIVE_REPEAT, trials)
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
    each = each.naming({term.variable: dice})
    passes = dice.held[0]
    if term.test:
        passes = passes & number_of(term.test, each.where(passes)).truth()
    results = dice if term.only_filters else _one_die(term.body, each.where(passes))
    return results.only(passes).rearranged(lambda table: table.reshape(hands.held.shape))


def _reroll(hands: Hands, chosen: Hands, term: tree.Node, trials: Trials) -> Hands:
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
    hands = pools.overlaid(parts).rearranged(lambda table: table.reshape(-1, trials.count))
    return _noted(hands, term, trials.where(integers.column_counts(is_chosen).truth())) if trials.logs else hands


def _lookup(term: terms.Lookup, trials: Trials, as_total: bool) -> Value:
    keys = number_of(term.key, trials)
    table = lookups.indexed(term, shares_dice=not (trials.tools.player and trials.tools.rerolls))
    rows = table.rows_for(keys, 1 if keys.is_constant else trials.count)
    if rows.min() == lookups.NO_ROW:
        missing = int(keys.array(len(rows))[rows == lookups.NO_ROW].min())
        raise trials.expression.error(term.if_none.format(missing), term.at)
    if keys.is_constant:
        return value_of(term.rows[rows[0]].term, trials, as_total)

    def rolled(pattern: lookups.RowPattern, places: Array, there: Trials) -> Value:
        names = {name: column.rearranged(lambda all_: all_.take(places)) for name, column in pattern.columns.items()}
        return value_of(pattern.term, there.naming(names), as_total)

    if len(table.patterns) == 1:
        return rolled(table.patterns[0], rows, trials)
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
        for trial, log in asked.watched():
            option = asked.faces_in(picked, trial) if isinstance(picked, Hands) else int(picked[trial])
            log.add(Chosen(term, option, bool(number_of(term.is_theirs, asked).in_trial(trial))))
        return picked if isinstance(picked, Hands) else integers.measured(picked)

    is_made = np.broadcast_to(number_of(term.is_made, trials).truth(), trials.count)
    picked = trials.where(is_made).without_idle(ask)
    if term.pool is None:
        return trials.as_number(picked, term)
    dice = trials.as_hands(picked).only(is_made)
    return _reroll(_hands_of(term.pool, trials), dice, term, trials) if term.way is Choosing.CHOOSE_REROLL else dice


def _deck(term: terms.Deck, trials: Trials) -> Decks:
    copies = [_at_least(0, count, faults.NEGATIVE_COPIES, term, trials) for count in term.copies]
    most = max(count.high for count in copies)
    trials.refuse_if(most > limits.CARDS, faults.TOO_MANY_CARDS, term)
    trials.tools.make_room(len(copies) * trials.count)
    symbols = [face.symbols for face in term.faces]
    labels = trials.tools.labels.of(symbols) if any(symbols) else None
    decks = Decks(term.faces, labels, integers.stacked(copies, trials.count), most)
    if term.whole:
        size = decks.size()
        trials.refuse_if(size.low == 0, faults.EMPTY_DECK, term)
        trials.refuse_if(size.high > limits.CARDS, faults.TOO_MANY_CARDS, term)
    return decks
