"""Where a chain ends, how long it takes, and in which round."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dicesweep import limits
from dicesweep.arrays import Array, merge_rows, starts_of, unroll
from dicesweep.dice.distribution import NEGLIGIBLE
from dicesweep.errors import ConfigError
from dicesweep.models.chain.elimination import Group
from dicesweep.models.chain.explore import GOING_ON, Graph

_MOVES_PER_MINUTE = 3e10


class Rounds(NamedTuple):
    ended: Array  # round × ending, from round 0
    unfinished: Array | None  # per state: the chance of still being there, unless all that is negligible


class Markov:
    """States that have ended, or are unexplored, have no moves: whatever reaches them stays there."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        size = len(graph.states)
        self.move_counts = np.bincount(graph.sources, minlength=size)
        self.first_moves = starts_of(self.move_counts)
        self.moving = self.move_counts > 0
        links = sparse.csr_array(
            (np.ones(len(graph.sources), bool), (graph.sources, graph.targets)), shape=(size, size)
        )
        self.group_count, self.group = csgraph.connected_components(links, connection="strong")
        self.leaves = self.group[graph.sources] != self.group[graph.targets]
        self.start = np.zeros(size, graph.weights.dtype)
        self.start[: len(graph.start)] = graph.start.weights
        self.loops: dict[int, Group] = {}

    @property
    def has_loops(self) -> bool:
        return not self.leaves.all()

    def trap(self) -> int | None:
        """A state from which no ending can be reached, if there is one."""
        can_leave = np.zeros(self.group_count, bool)
        can_leave[self.group[self.graph.sources[self.leaves]]] = True
        trapped = (self.moving & ~can_leave[self.group]).nonzero()[0]
        return int(trapped[0]) if len(trapped) else None

    def moves_from(self, states: Array) -> Array:
        state, place = unroll(self.move_counts[states])
        return self.first_moves[states][state] + place

    def waves(self) -> Iterator[tuple[Array, Array]]:
        """States in an order that never moves backwards between groups, each wave with the moves that leave it."""
        into = self.group[self.graph.targets]
        waiting = np.bincount(into[self.leaves], minlength=self.group_count)
        sizes = np.bincount(self.group)
        members, firsts = self.group.argsort(kind="stable"), starts_of(sizes)
        ready = (waiting == 0).nonzero()[0]
        while len(ready):
            group, place = unroll(sizes[ready])
            states = members[firsts[ready][group] + place]
            moves = self.moves_from(states)
            moves = moves[self.leaves[moves]]
            yield states, moves
            np.subtract.at(waiting, into[moves], 1)
            ready = np.unique(into[moves][waiting[into[moves]] == 0])

    def visits(self, arrivals: Array) -> Array:
        """How often each moving state is visited, and the chance of coming to rest in each other one."""
        graph, flow = self.graph, arrivals.copy()
        exits = np.bincount(graph.sources[self.leaves], graph.weights[self.leaves], len(flow))
        in_loop = np.zeros(self.group_count, bool)
        in_loop[self.group[graph.sources[~self.leaves]]] = True
        alone = np.bincount(self.group) == 1
        with np.errstate(all="ignore"):
            for states, moves in self.waves():
                looping = states[in_loop[self.group[states]]]
                single = alone[self.group[looping]]
                flow[looping[single]] /= exits[looping[single]]
                if len(shared := looping[~single]):
                    for members in np.split(shared, np.diff(self.group[shared]).nonzero()[0] + 1):
                        flow[members] = self.loop(members, exits).visits(flow[members])
                np.add.at(flow, graph.targets[moves], flow[graph.sources[moves]] * graph.weights[moves])
        if not np.isfinite(flow).all():
            raise ConfigError("this rule all but never ends: it lasts more than 1e300 rounds on average.")
        return flow

    def loop(self, members: Array, exits: Array) -> Group:
        if members[0] not in self.loops:
            moves = self.moves_from(members)
            moves = moves[~self.leaves[moves]]
            places = members.searchsorted(self.graph.sources[moves]), members.searchsorted(self.graph.targets[moves])
            within = sparse.csr_array((self.graph.weights[moves], places), shape=(len(members), len(members)))
            self.loops[members[0]] = Group(within, exits[members])
        return self.loops[members[0]]

    def round_moments(self, visits: Array) -> tuple[float, float]:
        """The mean and standard deviation of the number of rounds."""
        mean = float(visits[self.moving].sum())
        if not mean:
            return 0.0, 0.0
        # Visiting again from every visit counts T(T + 1) / 2. Scaled by the mean, so that it cannot overflow.
        triangle = float(self.visits(visits * self.moving / mean)[self.moving].sum())
        return mean, math.sqrt(mean) * math.sqrt(max(0.0, 2 * triangle - 1 - mean))

    def by_round(self, endings: int) -> Rounds:
        graph, size = self.graph, len(self.start)
        # Send every move into an ending straight to that ending's tally, which sits after the states.
        place = np.where(graph.endings == GOING_ON, np.arange(size), size + graph.endings)
        step = sparse.csr_array((graph.weights, (place[graph.targets], graph.sources)), shape=(size + endings,) * 2)
        most = min(limits.TABULATED_ROUNDS, int(_MOVES_PER_MINUTE / (step.nnz + 3 * size)))
        endless = self.has_loops or graph.endless or len(graph.unexplored)
        mass = np.bincount(place, self.start, size + endings)
        ended = [mass[size:].copy()]
        while (left := float(mass[:size].sum())) > (NEGLIGIBLE if endless else 0) and len(ended) <= most:
            mass = step @ mass
            ended.append(mass[size:].copy())
        return Rounds(np.array(ended), mass[:size] if left > (1e-15 if endless else 0) else None)

    def fractions(self, endings: int) -> tuple[Array, Array, int]:
        """For a chain with no loops: the weights of resting in each state, of round × ending, and their denominator."""
        graph = self.graph
        states, mass = np.arange(len(graph.start)), graph.start.weights
        resting, ended, seconds = [], [], 0.0
        while len(states):
            over = ~self.moving[states]
            resting.append((states[over], mass[over]))
            ended.append([mass[graph.endings[states] == ending].sum() for ending in range(endings)])
            moves = self.moves_from(states)
            seconds += 1e-4 + len(moves) * (3e-7 + 1e-10 * len(ended) * graph.denominator.bit_length())
            limits.afford_seconds(10 * seconds)
            rows, mass = merge_rows(
                [graph.targets[moves]], mass.repeat(self.move_counts[states]) * graph.weights[moves]
            )
            states = graph.targets[moves][rows]
        scales = np.array([graph.denominator**later for later in range(len(ended) - 1, -1, -1)], object)
        finals = np.zeros(len(self.start), object)
        for (states, mass), scale in zip(resting, scales, strict=True):
            finals[states] += mass * scale
        return finals, np.array(ended, object) * scales[:, None], graph.start.denominator * scales[0]
