"""Rolls one resolved expression for a number of trials."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import assert_never

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array
from dicesweep.language import faults, terms, tree
from dicesweep.language.functions import Choosing, Function
from dicesweep.simulate import cards, ranking
from dicesweep.simulate.hands import Hands, Value, as_hands, gathered, joined, overlaid
from dicesweep.simulate.throwing import ListedDie, PlainDie, Rolling, Thrower
from dicesweep.simulate.tools import Tools

_ARITHMETIC: dict[str, Callable[[Array, Array], Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.floor_divide,
    "%": np.mod,
}


class _InTrials(Mapping[str, Value]):
    """The names' values in some of the trials, picked out as they are needed."""

    def __init__(self, names: Mapping[str, Value], trials: Array, tools: Tools) -> None:
        self.names, self.trials, self.tools = names, trials, tools
        self.picked: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self.picked:
            if isinstance(value := self.names[name], Hands):
                self.tools.make_room(len(value.held) * len(self.trials))
            self.picked[name] = value.of_trials(self.trials) if isinstance(value, Hands) else value[self.trials]
        return self.picked[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


@dataclass
class Roller:
    expression: tree.Expression
    names: Mapping[str, Value]
    trials: int
    tools: Tools

    def in_trials(self, trials: Array) -> Roller:
        """A roller for some of the trials, which may repeat. The others never get here, so cannot fail here."""
        return Roller(self.expression, _InTrials(self.names, trials, self.tools), len(trials), self.tools)

    def naming(self, names: dict[str, Value]) -> Roller:
        return replace(self, names=ChainMap(names, self.names))  # type: ignore[arg-type]

    def refuse_if(self, wrong: Array | np.bool_ | bool, problem: str, node: tree.Node) -> None:
        if wrong.any() if isinstance(wrong, np.ndarray) else wrong:
            raise self.expression.error(problem, node.at)

    def number(self, node: tree.Node) -> Array:
        return self.as_number(self.value(node), node)

    def as_number(self, value: Value, node: tree.Node) -> Array:
        if not isinstance(value, Hands):
            return value
        if value.faces.size and int(np.abs(value.faces).max()) * len(value.faces) > limits.NUMBER:
            self.refuse_if(np.abs(value.faces.sum(axis=0, dtype=float)) > 2 * limits.NUMBER, faults.OVERFLOW, node)
            self.refuse_if(np.abs(value.total()) > limits.NUMBER, faults.OVERFLOW, node)
        return value.total()

    def hands(self, node: tree.Node) -> Hands:
        return as_hands(self.value(node))

    def value(self, node: tree.Node) -> Value:
        if not self.trials:
            return np.zeros(0, np.int64)
        match term := terms.as_term(node):
            case tree.Number(number):
                return np.full(self.trials, number, np.int64)
            case tree.Name(name):
                return self.names[name]
            case tree.Arithmetic(first, rest):
                result = self.number(first)
                for link in rest:
                    result = self.arithmetic(result, link)
                return result
            case tree.Comparison():
                return self.comparison(term)
            case tree.Logic():
                return self.logic(term)
            case tree.Not(operand):
                return np.asarray(self.number(operand) == 0, np.int64)
            case tree.Conditional(condition, yes, no):
                holds = self.number(condition) != 0
                return self.one_of([(holds, yes), (~holds, no)])
            case tree.Dice():
                return self.dice(term)
            case tree.Each():
                return self.each(term)
            case terms.Quoted(inner, source):
                return replace(self, expression=source).value(inner)
            case terms.Bind(bindings, body):
                bound: dict[str, Value] = {}
                for binding in bindings:
                    bound[binding.name] = self.naming(dict(bound)).value(binding.term)
                return self.naming(bound).value(body)
            case terms.Apply():
                return self.apply(term)
            case terms.SymbolCount(pool, symbol):
                return self.tools.count_symbol(self.hands(pool), symbol)
            case terms.Passing(pool, tests):
                hands = self.hands(pool)
                passing = [tree.COMPARISONS[test.symbol](hands.faces, self.number(test.operand)) for test in tests]
                return hands.only(np.logical_and.reduce(passing))
            case terms.Reroll(pool, chosen):
                return self.reroll(self.hands(pool), self.hands(chosen))
            case terms.Repeat():
                return self.repeat(term)
            case terms.Lookup():
                return self.lookup(term)
            case terms.Deck():
                return self.deck(term)
            case terms.Draw(count, deck):
                counts = self.number(count)
                self.refuse_if(counts < 0, faults.NEGATIVE_DRAW, term)
                return cards.draw(self.hands(deck), counts, self.tools)
            case terms.Left(deck, drawn):
                return cards.left(self.hands(deck), self.hands(drawn))
            case terms.Copies(deck, face):
                return cards.copies(self.hands(deck), face, self.tools)
            case terms.Choose():
                return self.choice(term)
        assert_never(term)

    def arithmetic(self, left: Array, link: tree.Operation) -> Array:
        right = self.number(link.operand)
        if link.symbol in "/%":
            self.refuse_if(right == 0, faults.DIVISION, link)
        if link.symbol == "*":
            self.refuse_if(np.abs(left * right.astype(float)) > 2 * limits.NUMBER, faults.OVERFLOW, link)
        result = _ARITHMETIC[link.symbol](left, right)
        self.refuse_if(max(result.max(), -result.min()) > limits.NUMBER, faults.OVERFLOW, link)
        return result

    def comparison(self, node: tree.Comparison) -> Array:
        left, first = self.number(node.first), node.rest[0]
        right = self.number(first.operand)
        holds: Array = tree.COMPARISONS[first.symbol](left, right)
        for link in node.rest[1:]:
            undecided = holds.nonzero()[0]
            left, right = right[undecided], np.zeros(self.trials, np.int64)
            right[undecided] = self.in_trials(undecided).number(link.operand)
            holds[undecided] = tree.COMPARISONS[link.symbol](left, right[undecided])
        return holds.astype(np.int64)

    def logic(self, node: tree.Logic) -> Array:
        holds: Array = self.number(node.operands[0]) != 0
        for operand in node.operands[1:]:
            undecided = (holds if node.word == "and" else ~holds).nonzero()[0]
            holds[undecided] = self.in_trials(undecided).number(operand) != 0
        return holds.astype(np.int64)

    def one_of(self, branches: Sequence[tuple[Array, tree.Node]]) -> Value:
        """Each trial takes the one branch that is marked for it."""
        taken = [(trials, branch) for marked, branch in branches if len(trials := marked.nonzero()[0])]
        if len(taken) == 1:
            return self.value(taken[0][1])
        values = [(trials, self.in_trials(trials).value(branch)) for trials, branch in taken]
        if any(isinstance(value, Hands) for _, value in values):
            return overlaid([(trials, as_hands(value)) for trials, value in values], self.trials)
        result = np.empty(self.trials, np.int64)
        for (trials, branch), (_, value) in zip(taken, values, strict=True):
            result[trials] = self.as_number(value, branch)
        return result

    def lookup(self, term: terms.Lookup) -> Value:
        keys, unmatched, branches = self.number(term.key), np.ones(self.trials, bool), []
        for row in term.rows:
            branches.append((unmatched & (keys >= row.low) & (keys <= row.high), row.term))
            unmatched &= ~branches[-1][0]
        if unmatched.any():
            raise self.expression.error(term.if_none.format(keys[unmatched].min()), term.at)
        return self.one_of(branches)

    def apply(self, term: terms.Apply) -> Value:
        function, (first, *rest), tools = term.function, term.arguments, self.tools
        match function:
            case Function.MIN:
                return np.asarray(np.min([self.number(item) for item in term.arguments], axis=0))
            case Function.MAX:
                return np.asarray(np.max([self.number(item) for item in term.arguments], axis=0))
            case Function.ABS:
                return np.asarray(np.abs(self.number(first)))
            case Function.POOL:
                return joined([self.hands(item) for item in term.arguments])
            case Function.HIGHEST | Function.TOP | Function.LOWEST | Function.BOTTOM:
                kind = "kh" if function in (Function.HIGHEST, Function.TOP) else "kl"
                kept = self.keep(self.hands(first), kind, rest[0] if rest else tree.Number(1), term)
                return kept if function in (Function.TOP, Function.BOTTOM) else self.as_number(kept, term)
            case Function.NTH:
                hands, rank = self.hands(first), self.number(rest[0])
                self.refuse_if(rank < 1, faults.NO_RANK, term)
                return ranking.keep(ranking.keep(hands, "kh", rank, tools), "dh", rank - 1, tools).total()
            case Function.SIZE:
                return self.hands(first).size()
            case Function.MATCHES:
                return np.asarray(ranking.sets(self.hands(first), term.by_symbols, tools).faces.max(axis=0, initial=0))
            case Function.RUN:
                return ranking.longest_run(self.hands(first), tools)
            case Function.SETS:
                return ranking.sets(self.hands(first), term.by_symbols, tools)
            case Function.FACES:
                return ranking.distinct(joined([self.hands(item) for item in term.arguments]), term.by_symbols, tools)
            case Function.WITHOUT:
                return ranking.without(self.hands(first), self.hands(rest[0]), term.by_symbols, tools)
            case Function.BEATS:
                return ranking.pairs_won(self.hands(first), self.hands(rest[0]), tools)
        assert_never(function)

    def keep(self, hands: Hands, kind: str, count: tree.Node, node: tree.Node) -> Hands:
        counts = self.number(count)
        self.refuse_if(counts < 0, faults.NEGATIVE_KEEP, node)
        return ranking.keep(hands, kind, counts, self.tools)

    def dice(self, node: tree.Dice) -> Hands:
        refuse_if = partial(self.refuse_if, node=node)
        counts = self.number(node.count)
        refuse_if(counts < 0, faults.NEGATIVE_DICE)
        refuse_if(counts > limits.DICE, faults.TOO_MANY_DICE)
        if isinstance(node.sides, tree.Faces):
            spans = np.array([self.span(item) for item in node.sides.listed]).transpose(1, 0, 2)
            die: PlainDie = ListedDie(spans, [item.symbols for item in node.sides.listed], self.tools, refuse_if)
        else:
            die = PlainDie(self.number(node.sides), self.tools, refuse_if)
        reroll, explode = (
            Rolling(trigger, self.number(trigger.bound) if trigger.bound else die.highest) if trigger else None
            for trigger in (node.reroll, node.explode)
        )
        thrower = Thrower(die, reroll, explode, self.tools, refuse_if)
        thrower.check_ends()
        self.make_room(counts, node)
        hands = self.tools.remembering(thrower.throw(counts, np.arange(self.trials)), thrower.throw_again, node)
        for keep in node.keeps:
            hands = self.keep(hands, keep.kind, keep.count, node)
        return hands

    def span(self, item: tree.Listed) -> list[Array]:
        low = self.number(item.low or tree.Number(0))
        return [low, self.number(item.high) if item.high else low, self.number(item.copies)]

    def make_room(self, counts: Array, node: tree.Node) -> None:
        dice = int(counts.max()) * self.trials
        self.tools.make_room(dice)
        self.refuse_if(dice > limits.DICE_IN_A_TRIAL, faults.TOO_MANY_IN_ALL, node)

    def one_die(self, body: tree.Node) -> Hands:
        """For each trial, a die that shows the body's total and all its symbols."""
        value = self.value(body)
        labels = self.tools.label_of_all(value) if isinstance(value, Hands) and self.trials else None
        return Hands.of_one_die(self.as_number(value, body), labels)

    def repeat(self, term: terms.Repeat) -> Hands:
        counts = self.number(term.count)
        self.refuse_if(counts < 0, faults.NEGATIVE_REPEAT, term)
        self.refuse_if(counts > limits.DICE, faults.TOO_MANY_DICE, term)
        self.make_room(counts, term)

        def roll_for(trials: Array) -> Hands:
            return self.in_trials(trials).one_die(term.body)

        trials = np.arange(self.trials).repeat(counts)
        return self.tools.remembering(gathered(roll_for(trials), trials, self.trials), roll_for, term)

    def each(self, term: tree.Each) -> Hands:
        trials, dice = self.hands(term.pool).dice()
        roller = self.in_trials(trials).naming({term.variable: dice})
        if term.test:
            passing = roller.number(term.test).nonzero()[0]
            roller, trials, dice = roller.in_trials(passing), trials[passing], dice.of_trials(passing)
        return gathered(dice if term.only_filters else roller.one_die(term.body), trials, self.trials)

    def reroll(self, hands: Hands, chosen: Hands) -> Hands:
        parts = [ranking.less(hands, chosen, self.tools)]
        trials, dice = chosen.dice()
        origins = self.tools.origins()[dice.layer("labels")[0]]
        for origin in np.unique(origins).tolist():
            fresh = self.tools.rollers[origin](dice.layer("seats")[0][origins == origin])
            parts.append(gathered(fresh, trials[origins == origin], self.trials))
        self.tools.make_room(sum(part.held.size for part in parts))
        return joined(parts)

    def choice(self, term: terms.Choose) -> Value:
        assert self.tools.player
        asked = self.number(term.is_made).nonzero()[0]
        there = self if len(asked) == self.trials else self.in_trials(asked)
        picked: Value = np.zeros(0, np.int64)
        if len(asked):
            picked = self.tools.player.pick(term, there.names, len(asked), self.tools)
        if term.pool is None:
            numbers = np.zeros(self.trials, np.int64)
            numbers[asked] = self.as_number(picked, term)
            return numbers
        dice = overlaid([(asked, as_hands(picked))], self.trials)
        return self.reroll(self.hands(term.pool), dice) if term.way is Choosing.CHOOSE_REROLL else dice

    def deck(self, term: terms.Deck) -> Hands:
        copies = np.array([self.number(count) for count in term.copies])
        if term.whole:
            self.refuse_if(copies < 0, faults.NEGATIVE_COPIES, term)
            self.refuse_if(copies.sum(axis=0) == 0, faults.EMPTY_DECK, term)
            self.refuse_if(copies.sum(axis=0) > limits.CARDS, faults.TOO_MANY_CARDS, term)
        return cards.deck(term.faces, copies, self.tools)
