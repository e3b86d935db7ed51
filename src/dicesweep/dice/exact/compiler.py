"""Turns expressions into steps. Constants are folded here, so rules that can never work are refused unsolved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count as counter
from typing import Any, NamedTuple

from dicesweep import limits
from dicesweep.dice import faults, tree
from dicesweep.dice.exact.steps import FAULT, Operand, Query, Site, Source, Step, may_fault, steps_in
from dicesweep.errors import ConfigError


class Pool(NamedTuple):
    sources: tuple[Source, ...]
    verdicts: tuple[Operand, ...] = ()  # each is a fault where some of the dice cannot be rolled


class EitherPool(NamedTuple):
    condition: Operand
    yes: Pool | EitherPool
    no: Pool | EitherPool


Value = Operand | Pool | EitherPool


def _is_pool(value: Value) -> bool:
    return isinstance(value, Pool | EitherPool)


class Compiler:
    """Compiles named rolls in order. Every use of a name gets the same steps, so the name is rolled once."""

    def __init__(self, numbers: Mapping[str, int], state: Iterable[str] = ()) -> None:
        self.log: list[ConfigError] = []
        self.order = counter()
        self.site = Site(tree.constant(0), 0, self.log)
        self.asked: dict[Query, Step] = {}
        self.names: dict[str, Value] = dict(numbers)
        self.names |= {name: Step("state", (), self.site, next(self.order), name) for name in state}

    def define(self, entries: Iterable[tree.Entry]) -> Compiler:
        for name, expression in entries:
            self.site = Site(expression, 0, self.log)
            value = self.names[name] = self.value(expression.root)
            for operand in value.verdicts if isinstance(value, Pool) else [value]:
                if isinstance(operand, Step | int):
                    self.unguarded(operand)
        return self

    def result(self, expression: tree.Expression) -> Operand:
        self.site = Site(expression, 0, self.log)
        return self.unguarded(self.number(expression.root))

    def first_that_holds(self, tests: Sequence[tree.Expression], otherwise: int) -> Operand:
        """The position of the first test that holds. Each test guards the later ones."""
        position: Operand = otherwise
        for index in reversed(range(len(tests))):
            self.site = Site(tests[index], 0, self.log)
            position = self.choose(self.truth(tests[index].root), index, position)
        return self.unguarded(position)

    def unguarded(self, operand: Operand) -> Operand:
        if isinstance(operand, Step):
            operand.named = True
        elif may_fault(operand):
            self.site.refuse_faults(operand)
        return operand

    def step(self, operation: str, *inputs: Operand, at: int = 0, detail: Any = None) -> Operand:
        divisor = inputs[-1] if operation in "/%" else 1
        risky = operation == "vet" or isinstance(divisor, Step)
        faulty = operation != "sound" and (risky or any(map(may_fault, inputs)))
        step = Step(operation, inputs, self.site.moved_to(at), next(self.order), detail, faulty)
        constants = [operand for operand in inputs if isinstance(operand, int)]
        if operation in "/%" and divisor == 0:
            return step.site.fault(faults.DIVISION)
        if faulty and operation not in ("if", "vet") and max(constants, default=0) >= FAULT:
            return max(constants)
        return int(step.apply(constants)) if len(constants) == len(inputs) else step

    def vet(self, problem: Callable[..., str | None], *inputs: Operand, at: int) -> Operand:
        """0, or a fault wherever `problem` finds one in the inputs' values."""
        if steps_in(inputs) or any(map(may_fault, inputs)):
            return self.step("vet", *inputs, at=at, detail=problem)
        found = problem(*inputs)
        return self.site.moved_to(at).fault(found) if found else 0

    def choose(self, condition: Operand, yes: Operand, no: Operand) -> Operand:
        if isinstance(condition, int):
            return condition if may_fault(condition) else yes if condition else no
        return self.step("if", condition, yes, no)

    def number(self, node: tree.Node) -> Operand:
        return self.as_number(self.value(node), node.at)

    def as_number(self, value: Value, at: int) -> Operand:
        return value if isinstance(value, Step | int) else self.ask(value, Query("sum", ()), at)

    def value(self, node: tree.Node) -> Value:
        match node:
            case tree.Number(number):
                return number
            case tree.Name(name):
                return self.names[name]
            case tree.Dice():
                return self.dice(node)
            case tree.Arithmetic(first, rest):
                result = self.number(first)
                for link in rest:
                    result = self.step(link.symbol, result, self.number(link.operand), at=link.at)
                return result
            case tree.Comparison(_, rest):
                numbers = [self.number(operand) for operand in node.operands]
                return self.logic("and", [self.step(link.symbol, *numbers[i : i + 2]) for i, link in enumerate(rest)])
            case tree.Logic(word, operands):
                return self.logic(word, [self.truth(operand) for operand in operands])
            case tree.Not(operand):
                return self.step("==", self.number(operand), 0)
            case tree.Choice():
                return self.choice(node)
        assert isinstance(node, tree.Call)
        return self.call(node)

    def truth(self, node: tree.Node) -> Operand:
        number = self.number(node)
        return number if isinstance(node, tree.Comparison | tree.Logic | tree.Not) else self.step("!=", number, 0)

    def logic(self, word: str, truths: list[Operand]) -> Operand:
        if word == "and":
            return reduce(lambda so_far, truth: self.choose(so_far, truth, 0), truths)
        return reduce(lambda so_far, truth: self.choose(so_far, 1, truth), truths)

    def choice(self, node: tree.Choice) -> Value:
        condition = self.truth(node.condition)
        if isinstance(condition, int) and not may_fault(condition):
            return self.value(node.yes if condition else node.no)
        yes, no = self.value(node.yes), self.value(node.no)
        if isinstance(yes, Step | int) and isinstance(no, Step | int):
            return self.choose(condition, yes, no)
        return EitherPool(condition, self.as_pool(yes), self.as_pool(no))

    def call(self, node: tree.Call) -> Value:
        match node.function, node.arguments:
            case "min" | "max", arguments:
                return reduce(lambda a, b: self.step(node.function, a, b), map(self.number, arguments))
            case "abs", (argument,):
                return self.step("abs", self.number(argument))
            case "pool", arguments:
                return reduce(self.joined, (self.as_pool(self.value(argument)) for argument in arguments))
            case "count", (tree.Comparison() as test,):
                values = [self.value(operand) for operand in test.operands]
                position = test.counted_position([_is_pool(value) for value in values])
                tests = tuple((symbol, self.as_number(values[i], node.at)) for symbol, i in test.tests_on(position))
                counted = self.ask(self.as_pool(values[position]), Query("count", (), tests), node.at)
                return self.unless(counted, [bound for _, bound in tests])
        pool = self.as_pool(self.value(node.arguments[0]))
        count = self.number(node.arguments[1]) if node.arguments[1:] else 1
        least, problem = (1, faults.NO_RANK) if node.function == "nth" else (0, faults.NEGATIVE_KEEP)
        verdict = self.vet(lambda n: problem if n < least else None, count, at=node.at)
        return self.unless(self.ask(pool, Query(node.function, (), count=count), node.at), [verdict])

    def dice(self, node: tree.Dice) -> Value:
        reroll, explode = (
            (rule.kind, rule.symbol, self.number(rule.bound) if rule.bound else None) if rule else None
            for rule in (node.reroll, node.explode)
        )
        source = Source(
            self.number(node.count),
            node.sides.listed if isinstance(node.sides, tree.Faces) else self.number(node.sides),
            reroll,
            explode,
            tuple((keep.kind, self.number(keep.count)) for keep in node.keeps),
        )
        settings = source.settings()

        def problem(*values: int) -> str | None:
            return source.problem(dict(zip(settings, values, strict=True)).__getitem__)

        verdict = self.vet(problem, *settings, at=node.at)
        rollable = replace(source, size=self.step("sound", source.size, verdict)) if may_fault(verdict) else source
        pool = Pool((rollable,), (verdict,))
        if not node.successes or not node.successes.bound:
            return pool
        bound = self.number(node.successes.bound)
        return self.unless(self.ask(pool, Query("count", (), ((node.successes.symbol, bound),)), node.at), [bound])

    def as_pool(self, value: Value) -> Pool | EitherPool:
        if isinstance(value, Pool | EitherPool):
            return value
        return Pool((Source(1, None, face=value),), (value,) if may_fault(value) else ())

    def joined(self, first: Pool | EitherPool, second: Pool | EitherPool) -> Pool | EitherPool:
        if isinstance(first, EitherPool):
            limits.afford_seconds(1e-3 * next(self.order))
            return EitherPool(first.condition, self.joined(first.yes, second), self.joined(first.no, second))
        if isinstance(second, EitherPool):
            return self.joined(second, first)
        if len(first.sources) + len(second.sources) > limits.DICE:
            raise self.site.error(faults.TOO_MANY_DICE)
        return Pool(first.sources + second.sources, first.verdicts + second.verdicts)

    def ask(self, pool: Pool | EitherPool, query: Query, at: int) -> Operand:
        if isinstance(pool, EitherPool):
            return self.choose(pool.condition, self.ask(pool.yes, query, at), self.ask(pool.no, query, at))
        # Sums and counts add up over the sources, which can then be solved apart.
        groups = [(source,) for source in pool.sources] if query.kind in ("sum", "count") else [pool.sources]
        parts = [self.question(replace(query, sources=sources), at) for sources in groups]
        return self.unless(reduce(lambda a, b: self.step("+", a, b, at=at), parts), pool.verdicts)

    def question(self, query: Query, at: int) -> Operand:
        if query.kind == "sum" and query.sources[0].sides is None:
            return query.sources[0].face
        if query not in self.asked:
            inputs = tuple(steps_in(query.settings()))
            self.asked[query] = Step("ask", inputs, self.site.moved_to(at), next(self.order), query)
        return self.asked[query]

    def unless(self, value: Operand, verdicts: Iterable[Operand]) -> Operand:
        risky = [verdict for verdict in verdicts if may_fault(verdict)]
        return self.step("unless", value, *risky) if risky else value
