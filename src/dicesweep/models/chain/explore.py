"""Finds the states that a rule can reach, and the chance of each move between them."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, distinct_rows
from dicesweep.dice import tree
from dicesweep.dice.distribution import on_common_denominator
from dicesweep.dice.exact.compiler import Compiler
from dicesweep.dice.exact.joint import Joint
from dicesweep.dice.exact.runner import Program
from dicesweep.errors import TooLargeError
from dicesweep.models.chain.rule import Rule
from dicesweep.models.custom import reference

GOING_ON = -1
_MOVES_AT_ONCE = 1_000_000


class Size(NamedTuple):
    levels: int
    states: int
    moves: int


class Graph(NamedTuple):
    """States are numbered in the order found. The starting states come first."""

    states: Array  # state × name
    endings: Array  # per state: the ending that holds, or GOING_ON
    start: Joint
    sources: Array  # per move, ascending
    targets: Array
    weights: Array
    denominator: int
    unexplored: Array  # states that go on, but whose moves are not known yet
    endless: bool  # some roll had a negligible tail cut off


class Outcomes(NamedTuple):
    """Every outcome of a roll in each of some states."""

    state: Array
    results: Array  # outcome × result
    weights: Array
    denominator: int
    endless: bool


def compile_roll(
    rule: Rule, entries: Sequence[tree.Entry], results: Sequence[tree.Expression], fractions: bool
) -> Program:
    compiler = Compiler(rule.numbers, rule.names).define(entries)
    return Program([compiler.result(result) for result in results], fractions)


def outcomes(program: Program, rule: Rule, states: Array) -> list[Outcomes]:
    """The outcomes for all the states, in as many parts as it takes to stay within the limit on memory."""
    try:
        joint = program.joint(dict(zip(rule.names, states.T, strict=True)))
        state, rows = joint.rows_of_states(len(states))
    except TooLargeError:
        if len(states) == 1:
            raise
        half = len(states) // 2
        first = outcomes(program, rule, states[:half])
        limits.afford_outcomes(sum(len(part.state) for part in first))
        return first + [part._replace(state=part.state + half) for part in outcomes(program, rule, states[half:])]
    results = np.column_stack(list(joint.columns.values()))[rows]
    return [Outcomes(state, results, joint.weights[rows], joint.denominator, joint.endless)]


class Explorer:
    """Explores breadth first, a whole level of states at a time, so that states share the work of rolling."""

    def __init__(self, rule: Rule, fractions: bool) -> None:
        self.rule = rule
        self.step = compile_roll(rule, [*rule.dice, *rule.let], rule.step, fractions)
        tests = Compiler(rule.numbers, rule.names).define(rule.dice)
        self.until = Program([tests.first_that_holds(rule.until, GOING_ON)], False)
        self.numbers: dict[tuple[int, ...], int] = {}
        self.found: list[Array] = []
        self.endings: list[Array] = []
        self.moves: list[Outcomes] = []  # with `state` and `results` as state numbers
        self.move_count, self.levels, self.most_moves = 0, 0, 100
        opening = Compiler(rule.numbers).define([*rule.dice, *rule.start])
        results = [opening.result(reference(*entry)) for entry in rule.start]
        self.start = Program(results, fractions).joint({}).forgetting([])  # sorted, as `number` will number them
        self.frontier, self.frontier_states = np.zeros(0, int), np.zeros((0, len(rule.names)), np.int64)
        self.number(np.column_stack(list(self.start.columns.values())))

    def number(self, states: Array) -> Array:
        """Each state's number. New states that go on join the frontier."""
        examples, kinds = distinct_rows(list(states.T), len(states))
        known, numbers = len(self.numbers), self.numbers
        ids = np.array([numbers.setdefault(state, len(numbers)) for state in map(tuple, states[examples].tolist())])
        if len(numbers) > known:
            fresh = states[examples[ids >= known]]
            endings = self.endings_of(fresh)
            self.found.append(fresh)
            self.endings.append(endings)
            going_on = (endings == GOING_ON).nonzero()[0]
            self.frontier = np.concatenate([self.frontier, known + going_on])
            self.frontier_states = np.concatenate([self.frontier_states, fresh[going_on]])
        return ids.astype(np.int32)[kinds]

    def endings_of(self, states: Array) -> Array:
        return np.concatenate([part.results[:, 0] for part in outcomes(self.until, self.rule, states)])

    @property
    def size(self) -> Size:
        return Size(self.levels, len(self.numbers), self.move_count)

    @property
    def all_moves_known(self) -> bool:
        """Whether each state has its ending, and its moves or a place on the frontier. A fault can cut that short."""
        moved = sum(len(np.unique(move.state)) for move in self.moves)
        ended = sum(int((endings != GOING_ON).sum()) for endings in self.endings)
        return moved + ended + len(self.frontier) == len(self.numbers)

    def explore(self, stop: Size) -> None:
        """Go on until nothing is left, or one of these sizes is reached."""
        while len(self.frontier) and (not self.levels or all(map(operator.lt, self.size, stop))):
            take = max(1, _MOVES_AT_ONCE // self.most_moves)  # a wide level goes in parts, to bound the memory
            numbers, states = self.frontier[:take], self.frontier_states[:take]
            parts = outcomes(self.step, self.rule, states)  # if this fails, they are still unexplored
            self.frontier, self.frontier_states = self.frontier[take:], self.frontier_states[take:]
            self.levels += 1
            for part in parts:
                sources = numbers.astype(np.int32)[part.state]
                self.moves.append(part._replace(state=sources, results=self.number(part.results)))
                self.move_count += len(sources)
                self.most_moves = max(self.most_moves, len(sources) // len(states))

    def graph(self) -> Graph:
        none = np.zeros(0, int)
        moves = self.moves or [Outcomes(none, none, self.start.weights[:0], 1, False)]
        weights, denominator = on_common_denominator([m.weights for m in moves], [m.denominator for m in moves])
        return Graph(
            np.concatenate(self.found),
            np.concatenate(self.endings),
            self.start,
            np.concatenate([move.state for move in moves]),
            np.concatenate([move.results for move in moves]),
            weights,
            denominator,
            self.frontier,
            self.start.endless or any(move.endless for move in moves),
        )
