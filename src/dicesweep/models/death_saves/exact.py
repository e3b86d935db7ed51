"""Death saves solved exactly, for many cells at once.

One roll has four outcomes: a natural 1, a failure, a success, a natural 20. Cells that share a *track* (how far
there is to go, and how far each outcome moves) differ only in those four weights, so they are solved together.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicesweep import limits
from dicesweep.arrays import Array, distinct_rows, running_sums
from dicesweep.dice import exact, tree
from dicesweep.dice.distribution import NEGLIGIBLE, Distribution, weight_type
from dicesweep.errors import ConfigError, TooLargeError
from dicesweep.models.base import if_it_has_fractions
from dicesweep.models.cells import Cell, Cells
from dicesweep.models.stack import Stack, no_fraction

_CELLS_AT_ONCE = 16_384
_STATES_AT_ONCE = 500_000
_DEAD, _STABLE, _AWAKE = range(3)
_ENDINGS = {"survive": (_STABLE, _AWAKE), "dead": (_DEAD,), "stable": (_STABLE,), "awake": (_AWAKE,)}


class Track(NamedTuple):
    saves: int  # still to make
    fails: int
    twenty: int  # successes for a natural 20
    one: int

    @property
    def moves(self) -> list[tuple[int, int, int]]:
        """For each outcome: the successes and failures that it adds, and the ending that it can bring."""
        return [(0, self.one, _DEAD), (0, 1, _DEAD), (1, 0, _STABLE), (self.twenty, 0, _AWAKE)]


class Rolls(NamedTuple):
    """For some cells: each outcome's weight before and after the rule starts, and when that is."""

    plain: Array  # outcome × cell
    ruled: Array
    denominators: Array
    from_successes: Array
    from_fails: Array

    def take(self, cells: Array) -> "Rolls":
        return Rolls(*(part[..., cells] for part in self))

    def weights(self, successes: Array, fails: Array) -> Array:
        """Outcome × state × cell."""
        applies = (successes[..., None] >= self.from_successes) | (fails[..., None] >= self.from_fails)
        shape = (4, *[1] * (applies.ndim - 1), -1)
        return np.where(applies, self.ruled.reshape(shape), self.plain.reshape(shape))


def check_ends(cell: Cell) -> None:
    idle = [face for face, name in ((20, "natural_20_successes"), (1, "natural_1_fails")) if cell[name] == 0]
    if idle and np.isin(exact.solve(cell["die"]).values, idle).all():
        raise ConfigError(
            "these saves cannot end: every roll is a natural 1 or 20 that counts for nothing. "
            "Raise natural_1_fails or natural_20_successes, or change the die."
        )


@lru_cache(maxsize=1024)
def _kept(die: tree.Expression, keep: int, fractions: bool) -> Distribution:
    """The highest of `keep` dice, or the lowest if that is negative."""
    faces = exact.solve(die, fractions)
    return faces.highest_of(keep) if keep > 0 else faces.lowest_of(-keep)


def _outcomes(natural: Distribution, bonus: Distribution, dc: int) -> list[float]:
    zero = np.zeros(1, bonus.weights.dtype)
    too_low = bonus.values.searchsorted(dc - natural.values)
    fails = np.concatenate((zero, running_sums(bonus.weights)))[too_low] * natural.weights
    passes = np.concatenate((running_sums(bonus.weights[::-1])[::-1], zero))[too_low] * natural.weights
    one, twenty = natural.values == 1, natural.values == 20
    ordinary = ~(one | twenty)
    one_weight, twenty_weight = (natural.weights[face].sum() * bonus.denominator for face in (one, twenty))
    return [one_weight, fails[ordinary].sum(), passes[ordinary].sum(), twenty_weight]


def _roll_weights(cell: Cell, keep: int, fractions: bool) -> list[float]:
    """The four plain weights, the four ruled ones, and their common denominator; all 0 if there is no fraction."""
    with if_it_has_fractions(fractions):
        bonus = exact.solve(cell["bonus"], fractions)
        plain, ruled = _kept(cell["die"], 1, fractions), _kept(cell["die"], keep, fractions)
        scale = ruled.denominator // plain.denominator
        weights = [w * scale for w in _outcomes(plain, bonus, cell["dc"])] + _outcomes(ruled, bonus, cell["dc"])
        return [*weights, ruled.denominator * bonus.denominator]
    return [0] * 9


def _distinct_games(cells: Cells, fractions: bool) -> tuple[Array, Rolls, Array]:
    """The tracks and rolls of the cells that really differ, sorted by track, and which of them each cell is."""
    saves = cells.numbers("saves") - cells.numbers("start_successes")
    fails = cells.numbers("fails") - cells.numbers("start_fails")
    twenty = np.minimum(cells.numbers("natural_20_successes", lambda n: limits.NUMBER if n == "instant" else n), saves)
    tracks = np.stack([saves, fails, twenty, np.minimum(cells.numbers("natural_1_fails"), fails)])
    on_fails = cells.numbers("reason", lambda reason: reason == "fail") > 0
    counted = np.where(on_fails, cells.numbers("start_fails"), cells.numbers("start_successes"))
    wait = np.maximum(cells.numbers("status") - counted, 0)
    direction = cells.numbers("rule", {"original": 0, "advantage": 1, "disadvantage": -1}.__getitem__)
    keep = direction * cells.numbers("roll_time")
    never = (np.abs(keep) <= 1) | (wait >= np.where(on_fails, fails, saves))
    keep[never], wait[never] = 1, 0
    on_fails &= wait > 0
    dice, dice_of_cell = cells.distinct("die", "bonus", "dc")
    examples, roll_of_cell = distinct_rows([dice_of_cell, keep], len(cells))
    table = np.empty((9, len(examples)), weight_type(fractions))
    for roll, example in enumerate(examples):
        with cells.blaming(dice[dice_of_cell[example]]):
            table[:, roll] = _roll_weights(dice[dice_of_cell[example]], int(keep[example]), fractions)
    games, game_of_cell = distinct_rows([*tracks, roll_of_cell, wait, on_fails], len(cells))
    table, wait, on_fails = table[:, roll_of_cell[games]], wait[games], on_fails[games]
    starts = np.where(on_fails, limits.NUMBER, wait), np.where(on_fails, wait, limits.NUMBER)
    return tracks[:, games], Rolls(table[:4], table[4:8], table[8], *starts), game_of_cell


def _without_idle_rolls(track: Track, rolls: Rolls) -> Rolls:
    """Rolls that move nothing change no ending, so condition on the others."""
    moving = np.array([[bool(up or down)] for up, down, _ in track.moves])
    if moving.all():
        return rolls
    if rolls.plain.dtype.kind == "O":
        endless = ((rolls.plain + rolls.ruled) * ~moving).sum(axis=0) != 0
        return Rolls(*(part * ~endless for part in rolls[:3]), *rolls[3:])
    plain, ruled = (weights * moving for weights in rolls[:2])
    if not (plain.sum(axis=0).all() and ruled.sum(axis=0).all()):
        raise ConfigError("these saves all but never end: nearly every roll counts for nothing.")
    return rolls._replace(plain=plain / plain.sum(axis=0), ruled=ruled / ruled.sum(axis=0))


def _endings(track: Track, rolls: Rolls) -> tuple[Array, Array]:
    """Ending × cell weights, and their denominators. States are visited once each, a diagonal at a time.

    For fractions, weights on diagonal d stand over the roll's denominator to the power d.
    """
    rolls = _without_idle_rolls(track, rolls)
    fractions, cells = rolls.plain.dtype.kind == "O", len(rolls.denominators)
    if fractions:
        skipped = np.array([rolls.denominators ** max(up + down - 1, 0) for up, down, _ in track.moves])
        rolls = rolls._replace(plain=rolls.plain * skipped, ruled=rolls.ruled * skipped)
    diagonals, longest_move = track.saves + track.fails - 1, max(track.twenty, track.one, 1)
    reach = np.zeros((diagonals + longest_move, track.saves, cells), rolls.plain.dtype)  # diagonal × successes
    ended = np.zeros((diagonals + longest_move, 3, cells), rolls.plain.dtype)
    reach[0, 0] = 1
    for diagonal in range(diagonals):
        low, high = max(0, diagonal - track.fails + 1), min(diagonal + 1, track.saves)
        successes = np.arange(low, high)
        flows = rolls.weights(successes, diagonal - successes) * reach[diagonal, low:high]
        for flow, (up, down, ending) in zip(flows, track.moves, strict=True):
            if not up + down:
                continue
            target = diagonal + up + down
            first = min(max(low, diagonal + down - track.fails + 1), high)
            last = max(min(high, track.saves - up), first)
            reach[target, first + up : last + up] += flow[first - low : last - low]
            for finished in (*flow[: first - low], *flow[last - low :]):
                ended[target, ending] += finished
    total = ended[0]
    for later in ended[1:]:
        total = (total * rolls.denominators if fractions else total) + later
    return total, rolls.denominators ** (len(ended) - 1)


def _by_round(track: Track, rolls: Rolls) -> tuple[Array, Array]:
    """Round × (died, ended) × cell weights, and their denominators."""
    fractions, cells = rolls.plain.dtype.kind == "O", len(rolls.denominators)
    if fractions:
        rolls = _without_idle_rolls(track, rolls)
    weights = rolls.weights(*np.indices((track.saves, track.fails)))
    idle = sum((weights[i] for i, (up, down, _) in enumerate(track.moves) if not up + down), np.zeros(cells, int))
    loops = np.broadcast_to(idle, weights[0].shape).max(axis=(0, 1))
    rounds = (track.saves + track.fails) * (1 + 3 * float(loops.any()) / max(1e-9, 1 - float(loops.max())))
    if loops.any() and rounds - math.log(NEGLIGIBLE) / max(1e-9, 1 - loops.max()) > limits.TABULATED_ROUNDS:
        raise TooLargeError(f"these saves can last over {limits.TABULATED_ROUNDS:,} rounds (a `chain` can solve that)")
    limits.afford_seconds(rounds * track.saves * track.fails * (5e-7 if fractions else 1e-8))
    dying = np.zeros_like(weights[0])
    dying[0, 0] = 1
    ends: list[Array] = []
    while dying.any():
        flows, dying = weights * dying, np.zeros_like(dying)
        ends.append(np.zeros((2, cells), dying.dtype))
        for flow, (up, down, ending) in zip(flows, track.moves, strict=True):
            saves, fails = track.saves - up, track.fails - down
            dying[up:, down:] += flow[:saves, :fails]
            if up + down:
                # cumsum adds in one fixed order, so a cell's last bits do not depend on its batch.
                finished = (flow[saves:] if up else flow[:, fails:]).reshape(-1, cells).cumsum(axis=0)[-1]
                ends[-1][0 if ending == _DEAD else 1 :] += finished
        if loops.any():
            dying *= (loops == 0) | (dying.max(axis=(0, 1)) > NEGLIGIBLE / 1000)
    ends = ends or [np.zeros((2, cells), dying.dtype)]
    if fractions:
        ends = [end * rolls.denominators ** (len(ends) - number) for number, end in enumerate(ends, 1)]
    return np.array(ends), rolls.denominators ** len(ends)


def _solve_track(track: Track, rolls: Rolls, wanted: Sequence[str], fractions: bool) -> dict[str, Stack]:
    solved: dict[str, Stack] = {}
    if fractions:
        bits = max(int(d).bit_length() for d in rolls.denominators) * (track.saves + track.fails)
        limits.afford_seconds(track.saves * track.fails * 1e-9 * bits)
    if _ENDINGS.keys() & set(wanted):
        weights, denominators = _endings(track, rolls)
        for name in _ENDINGS.keys() & set(wanted):
            yes = sum(weights[ending] for ending in _ENDINGS[name])
            no = sum(weights[ending] for ending in range(3) if ending not in _ENDINGS[name])
            solved[name] = Stack.of_chances(np.asarray(yes), np.asarray(no), denominators if fractions else None)
    if set(wanted) - solved.keys():
        weights, denominators = _by_round(track, rolls)
        for row, name in enumerate(("dead_round", "rounds")):
            numbers = np.arange(1, len(weights) + 1)
            solved[name] = Stack.of_table(numbers, weights[:, row].T, denominators if fractions else None)
    return solved


def solve(cells: Cells, wanted: Sequence[str], fractions: bool) -> Iterator[Mapping[str, Stack]]:
    at_once = min(
        _CELLS_AT_ONCE, 20 * _CELLS_AT_ONCE // int(cells.numbers("saves").max() + cells.numbers("fails").max())
    )
    for start in range(0, len(cells), at_once):
        batch = cells.take(slice(start, start + at_once))
        tracks, rolls, game_of_cell = _distinct_games(batch, fractions)
        changes = (tracks[:, 1:] != tracks[:, :-1]).any(axis=0).nonzero()[0] + 1
        parts = []
        for games in np.split(np.arange(tracks.shape[1]), changes):
            track = Track(*tracks[:, games[0]].tolist())
            step = max(1, _STATES_AT_ONCE // (track.saves * (track.saves + track.fails)))
            for some in (games[first : first + step] for first in range(0, len(games), step)):
                part = (
                    dict.fromkeys(wanted, Stack.of([no_fraction()]).take(np.zeros(len(some), int))) if fractions else {}
                )
                with batch.blaming(batch.cell(int((game_of_cell == some[0]).argmax()))), if_it_has_fractions(fractions):
                    part = _solve_track(track, rolls.take(some), wanted, fractions)
                parts.append(part)
        yield {name: Stack.joined([part[name] for part in parts]).take(game_of_cell) for name in wanted}
