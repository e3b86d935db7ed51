"""The best option in every situation of one cell, and how that is found from the explored game."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dicesweep.common import progress
from dicesweep.common.arrays import Array, starts_of
from dicesweep.common.errors import ConfigError
from dicesweep.common.limits import ROUNDING
from dicesweep.language.rules.goal import Goal
from dicesweep.solve.choices import induction
from dicesweep.solve.choices.decisions import DICE, OPPONENT, PLAYER, TURN, Decisions
from dicesweep.solve.choices.game import ChoosingGame
from dicesweep.solve.choices.iteration import NoWayOutError, StallingError
from dicesweep.solve.choices.options import NumberStage
from dicesweep.solve.choices.payoffs import Payoffs, payoffs_of
from dicesweep.solve.choices.ties import Ties
from dicesweep.solve.choices.turns.batch import Worth
from dicesweep.solve.choices.turns.stage import BestTurns, TurnStage
from dicesweep.solve.explore import refusals
from dicesweep.solve.explore.explorer import NO_LIMIT, Explorer
from dicesweep.solve.graph.graph import Graph
from dicesweep.solve.graph.numbering import Numbering
from dicesweep.solve.rounds.stage import Positions

_AT_ONCE = 100_000  # situations
_ALL_BUT_SURE = 0.99  # a goal with a higher chance is solved again, by its chance of failing

PayoffsOf = Callable[[Graph], Payoffs]


class Strategy(NamedTuple):
    """What to do at one choice. Each array has an entry for each situation, in the order of their numbers."""

    situations: Numbering
    picks: Array
    gains: Array  # over the next best option; NaN where there is no other
    is_listed: Array  # the choice is really made there, and what is unexplored cannot change it
    is_theirs: Array
    is_free: Array  # another option is as good, and taking it cannot keep the game from ending


@dataclass(frozen=True)
class Policy:
    """A strategy for each choice of the rule, but for those within a shared turn."""

    strategies: dict[NumberStage, Strategy]
    value: float  # the goal's mean
    noise: float
    turns: BestTurns | None

    def picks(self, choice: NumberStage, situations: Positions) -> Array:
        if self.turns and choice not in self.strategies:
            return self.turns.picks(choice, situations)
        strategy = self.strategies[choice]
        numbers = strategy.situations.number(situations)
        if (numbers >= len(strategy.picks)).any():
            raise RuntimeError(f"play came to a choice of {choice.offer.term.entry} that the solver had not foreseen.")
        return np.asarray(strategy.picks[numbers])


class _Turns:
    """Translates between the nodes of the graph, and the positions on each side of a shared turn."""

    def __init__(self, stage: TurnStage, explorer: Explorer, graph: Graph, goal: Goal) -> None:
        at = explorer.game.stages.index(stage)
        after = (at + 1) % len(explorer.layers)
        self.stage, self.sign = stage, goal.sign
        self._before, self._after = explorer.layers[at], explorer.layers[after]
        self._node_of_after = np.arange(*graph.layers[after : after + 2]) if after else explorer.node_of_state
        nodes = np.arange(*graph.layers[at : at + 2])
        numbers = nodes - graph.layers[at] if at else explorer.going_on()
        is_explored = np.diff(graph.first_moves)[nodes] > 0
        self.nodes, self._numbers = nodes[is_explored], numbers[is_explored]
        self._counter = progress.StateCounter("finding the best play", len(self.nodes))

    def values(self, nodes: Array, values: Array) -> Array:
        positions = self._before.rows(self._numbers[self.nodes.searchsorted(nodes)])
        self._counter.done %= len(self.nodes)  # the game may be valued more than once
        return self.stage.values(positions, self._worth(values), self._counter)

    def best(self, values: Array, noise: float) -> BestTurns:
        return BestTurns(self.stage, self._before.rows(self._numbers), self._worth(values), noise)

    def _worth(self, values: Array) -> Worth:
        numbering, node_of_number, cell = self._after, self._node_of_after, np.zeros((), np.int64)
        return self.stage.worth(lambda columns: values[node_of_number[numbering.find([cell, *columns])]], self.sign)


class PolicyFinder:
    """Turns all that has been explored into a game of `Decisions`, solves that, and reads off the policy."""

    def __init__(self, game: ChoosingGame, explorer: Explorer, goal: Goal, after: PayoffsOf | None = None) -> None:
        """A game that is only the setup of another takes its payoffs from what comes `after` it."""
        self.game, self.is_setup = game, after is not None
        self.explorer, self.goal, self.graph = explorer, goal, explorer.graph()
        self.choices = {at: stage for at, stage in enumerate(game.stages) if isinstance(stage, NumberStage)}
        self.payoffs = after(self.graph) if after else payoffs_of(game, self.graph, goal)
        self.turns = _Turns(game.turn, explorer, self.graph, goal) if isinstance(game.turn, TurnStage) else None
        self.decisions = self._decisions()

    def policy(self) -> Policy | None:
        """The best policy, or None if the states that are still unexplored could change the goal's value."""
        graph, goal = self.graph, self.goal
        # A game that never ends has no measure, so a lone player is simply held to end it.
        has_opponent = bool((self.decisions.mover == OPPONENT).any())
        stalling_counts = goal.output.is_chance or (has_opponent and not goal.counts_rounds)
        play, is_settled = self._cautious_play(stalling_counts)
        if not is_settled[graph.start > 0].all():
            return None
        if goal.output.is_chance and not self.is_setup and abs(graph.start @ play.values) > _ALL_BUT_SURE:
            self.payoffs = payoffs_of(self.game, graph, goal, by_failure=True)
            play = self._play(self.payoffs.least_beyond, stalling_counts=False)
        ties = Ties(self.decisions, play)
        if has_opponent and stalling_counts:
            play = play._replace(moves=ties.moves_that_force_an_end(self.payoffs.origin))
        if (fault := induction.first_fault(self.decisions, play)) is not None:
            raise RuntimeError(f"the play that was found fails its check: it can be bettered at {self._where(fault)}.")
        strategies = {choice: self._strategy(at, play, is_settled, ties) for at, choice in self.choices.items()}
        value = goal.sign * (float(graph.start @ play.values) + self.payoffs.origin)
        turns = self.turns.best(play.values, self.payoffs.noise) if self.turns else None
        if setup := self._best_setup(play):
            strategies, value = setup.strategies | strategies, setup.value
        return Policy(strategies, value, self.payoffs.noise, turns)

    def _best_setup(self, play: induction.Play) -> Policy | None:
        """The best choices before the first round, if there are any. Each state is worth what best play makes of it."""
        if not (setup := self.game.choosing.setup):
            return None

        def payoffs(graph: Graph) -> Payoffs:
            cells, _played, *state = graph.end_states
            ends = play.values[self.explorer.node_of_state[self.explorer.states.find([cells, *state])]]
            return self.payoffs._replace(ends=ends, rewards=np.zeros(len(graph.cell), np.int8))

        game = ChoosingGame(setup, [], fractions=False)
        explorer = Explorer(game, {}, 1, NO_LIMIT)
        explorer.explore(NO_LIMIT)
        return PolicyFinder(game, explorer, self.goal, payoffs).policy()

    def _cautious_play(self, stalling_counts: bool) -> tuple[induction.Play, Array]:
        """Best play if all that is unexplored is bad, and the nodes whose values would be the same if it were good."""
        play = self._play(self.payoffs.least_beyond, stalling_counts)
        if not len(self.graph.unexplored):
            return play, np.ones(len(play.values), bool)
        hopeful = self._play(self.payoffs.most_beyond, stalling_counts)
        return play, induction.alike(play.values, hopeful.values, self.payoffs.noise, ROUNDING)

    def _situations(self, at: int) -> Iterator[tuple[Array, Positions]]:
        """The nodes of one choice and their situations, some at a time."""
        first, last = self.graph.layers[at : at + 2]
        for start in range(0, last - first, _AT_ONCE):
            numbers = np.arange(start, min(start + _AT_ONCE, last - first))
            yield first + numbers, self.explorer.layers[at].rows(numbers)

    def _decisions(self) -> Decisions:
        graph = self.graph
        mover, payoffs = np.full(len(graph.cell), DICE, np.int8), self.payoffs
        for at, choice in self.choices.items():
            for nodes, situations in self._situations(at):
                mover[nodes] = np.where(choice.asked(situations).is_theirs, OPPONENT, PLAYER)
        if self.turns:
            mover[self.turns.nodes] = TURN
        moves = sparse.csr_array((graph.weights, graph.targets, graph.first_moves), (len(mover), len(mover)))
        return Decisions(moves, mover, payoffs.rewards, payoffs.noise, self.turns.values if self.turns else None)

    def _play(self, unexplored: float, stalling_counts: bool) -> induction.Play:
        """Best play, if each unexplored state is worth so much."""
        graph, game = self.graph, self.decisions
        given = np.zeros(len(game.mover))
        given[graph.ends], given[graph.unexplored] = self.payoffs.ends, unexplored
        try:
            return induction.best_play(game, given, stalling_counts, len(graph.layers))
        except StallingError as error:
            raise ConfigError(
                f"best play need never end: from {self._where(error.node)}, a player does best to go round for ever. "
                "Limit the option that stalls, as by counting its uses in the state, or add an ending for it.",
                self.goal.line,
            ) from None
        except NoWayOutError as error:
            raise refusals.trapped(self.explorer, _state_after(graph, error.node)) from None

    def _where(self, node: int) -> str:
        """A state at or just before the node, in words."""
        graph, rule = self.graph, self.explorer.game.rule
        while node >= graph.layers[1]:
            node = int(graph.first_moves.searchsorted((graph.targets == node).argmax(), "right")) - 1
        return rule.state.describe(self.explorer.state_at(node)) if not rule.is_one_roll else "one of its choices"

    def _strategy(self, at: int, play: induction.Play, is_settled: Array, ties: Ties) -> Strategy:
        """The strategy of the choice at one stage. `is_settled` says per node that nothing unexplored can change it."""
        game, choice = self.decisions, self.choices[at]
        parts = [(np.zeros(0, int), np.zeros(0), *np.zeros((3, 0), bool))]
        for nodes, situations in self._situations(at):
            counts, picks = choice.options(situations)
            taken = picks[starts_of(counts) + play.moves[nodes] - game.first_moves[nodes]]
            options = game.options_at(nodes, play.values)
            others = options.highest(np.where(picks == taken.repeat(counts), -np.inf, options.worths))
            gains = np.where(others >= options.good_enough(), 0, options.best - others)
            is_sure = options.count(~is_settled[game.targets[options.moves]]) == 0
            is_listed = choice.asked(situations).is_made & is_sure
            is_theirs, is_free = game.mover[nodes] == OPPONENT, (gains == 0) & ~ties.can_loop[nodes]
            parts.append((taken, np.where(np.isinf(gains), np.nan, gains), is_listed, is_theirs, is_free))
        return Strategy(self.explorer.layers[at], *map(np.concatenate, zip(*parts, strict=True)))


def _state_after(graph: Graph, node: int) -> int:
    """The node itself if it is a state, or else the first state that its first moves lead to."""
    while node >= graph.layers[1]:
        node = int(graph.targets[graph.first_moves[node]])
    return node
