"""Roughly how many seconds each kind of work on a chain takes, with or without choices.

They decide which way a loop is solved, and what is refused as too slow. They come from sizes and never from a clock,
so every machine gives the same answer.
"""

from dicesweep.common.arrays import Array


def rolling(outcomes_held: float) -> float:
    """Solving one stage of a round, from the most outcomes that it holds at once."""
    return 2e-7 * outcomes_held


def following_a_round(moves: int, nodes: int, stages: int) -> float:
    """Pushing chances one round further through a loop."""
    return 1e-5 * stages + 1.2e-9 * (moves + 4 * nodes)


def timing_a_round(moves: int, nodes: int, cells: int) -> float:
    """Pushing chances one round further through a whole graph, and noting how many games end in each cell."""
    return 2e-9 * (moves + 3 * nodes + 100 * cells)


def following_in_fractions(moves: int, bits: int) -> float:
    """Pushing whole-number weights of so many bits through one stage."""
    return 1e-4 + moves * (3e-7 + 1e-10 * bits)


def eliminating(fronts: Array, nodes: int) -> float:
    """Solving a loop by elimination. `fronts` says how many nodes are held densely at each block."""
    return float(3e-8 * (fronts**2).sum() + 4e-5 * nodes)


def evaluating_a_policy(moves: int) -> float:
    """One step of policy iteration."""
    return 1e-3 + 2e-7 * moves


def playing_a_turn(moves: int) -> float:
    """Finding and then following the best play of a shared turn, in one state."""
    return 4e-9 * moves
