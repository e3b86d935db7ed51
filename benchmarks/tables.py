"""Measures the work, and prints it as the Markdown tables of docs/performance.md. A row is printed once it is known.

Each table's function returns the problems that it met.
"""

import math
import shutil
from collections.abc import Sequence
from functools import partial

from benchmarks.checkout import Checkout
from benchmarks.races.catalogue import Race, close
from benchmarks.simulation import sides
from benchmarks.simulation.games import GAMES
from benchmarks.timing import Call, Cost, Wait, WorkFailedError, in_turns, second_call, whole_process

FELT_SECONDS = 1
MOST_GROWTH = 1.2
PYTHON_SLOWER = 20  # the Python loop plays so many times fewer trials


def races(heading: str, chosen: Sequence[Race], today: Checkout, rounds: int | None) -> list[str]:
    """Print a row for each peer in each race."""
    second_calls = ["second call: dicesweep", "peer", "ratio"]
    _print_heading(heading, "against", *second_calls, "whole process: dicesweep", "peer", "ratio")
    problems = []
    for race in chosen:
        sides = [race.ours, *race.peers.values()]
        seconds = [partial(second_call, side.module, side.first, side.timed, today) for side in sides]
        wholes = [partial(whole_process, side.module, side.timed, today) for side in sides]
        try:
            our_second, *their_seconds = in_turns(seconds, rounds)
            our_whole, *their_wholes = in_turns(wholes, rounds)
        except WorkFailedError as error:
            problems.append(f"{race.name} failed: {error}")
            continue
        for peer, second, whole in zip(race.peers, their_seconds, their_wholes, strict=True):
            _print_row(race.name, peer, *_against_peer(our_second, second), *_against_peer(our_whole, whole))
            if not (race.agree(our_second.answer, second.answer) and race.agree(our_whole.answer, whole.answer)):
                problems.append(f"{race.name}: the answers of {peer} differ")
    return problems


def waits(heading: str, chosen: Sequence[Wait], today: Checkout, rounds: int | None) -> list[str]:
    """Print what each wait costs. No ratio hangs on these figures, so by default each is measured once."""
    _print_heading(heading, "clock", "CPU", "memory")
    problems = []
    for wait in chosen:
        try:
            (cost,) = in_turns([partial(wait.measure, today)], rounds or 1)
        except WorkFailedError as error:
            problems.append(f"{wait.name} failed: {error}")
            continue
        _print_row(wait.name, _time(cost.seconds), _time(cost.cpu_seconds), _memory(cost))
    return problems


def changes(heading: str, chosen: Sequence[Wait], today: Checkout, other: Checkout, rounds: int | None) -> list[str]:
    """Print each wait beside the other checkout's."""
    _print_heading(
        heading, "clock: other", "today", "change", "CPU: other", "today", "change", "memory: other", "today"
    )
    problems = []
    for wait in chosen:
        try:
            now, before = in_turns([partial(wait.measure, today), partial(wait.measure, other)], rounds)
        except WorkFailedError as error:
            problems.append(f"{wait.name} could not be compared: {error}")
            continue
        clock, cpu = _change(before.seconds, now.seconds), _change(before.cpu_seconds, now.cpu_seconds)
        _print_row(wait.name, *clock, *cpu, _memory(before), _memory(now))
        if has_grown(before.seconds, now.seconds) or has_grown(before.cpu_seconds, now.cpu_seconds):
            problems.append(f"{wait.name} has grown by more than a fifth")
        if now.answer is not None and not (wait.agree or close)(now.answer, before.answer):
            problems.append(f"{wait.name}: the two checkouts' answers differ")
    return problems


def simulations(
    heading: str, names: Sequence[str], today: Checkout, other: Checkout | None, rounds: int | None
) -> list[str]:
    """Print the CPU time of a trial, and each rival's as a multiple of it. C is left out if there is no compiler."""
    rivals = {"a Python loop": ("with_python", today)}
    if shutil.which(sides.COMPILER):
        rivals["a C loop"] = ("with_c", today)
    if other:
        rivals["the other checkout"] = ("with_dicesweep", other)
    _print_heading(heading, "dicesweep", *(column for rival in rivals for column in (rival, "ratio")), "memory")
    problems = []
    for name in names:
        game, works = GAMES[name], []
        cells = len(game.a) * len(game.b)
        able = {rival: player for rival, player in rivals.items() if not (game.is_new and player[1] is other)}
        trials_of = {"with_python": game.trials // PYTHON_SLOWER, "with_c": game.trials, "with_dicesweep": game.trials}
        for side, checkout in [("with_dicesweep", today), *able.values()]:
            trials = trials_of[side]
            first, timed = Call(side, {"name": "count", "trials": 2}), Call(side, {"name": name, "trials": trials})
            works.append(partial(second_call, sides.__name__, first, timed, checkout))
        try:
            ours, *theirs = in_turns(works, rounds)
        except WorkFailedError as error:
            problems.append(f"{game.title} failed: {error}")
            continue
        (mean, spread), our_time = ours.answer, ours.cpu_seconds / (cells * game.trials)
        row = [game.title, _nanoseconds(our_time)]
        for (rival, (side, _)), cost in zip(able.items(), theirs, strict=True):
            trials = trials_of[side]
            their_time = cost.cpu_seconds / (cells * trials)
            row += [_nanoseconds(their_time), f"{_two_digits(their_time / our_time)}×"]
            their_mean = cost.answer[0] if isinstance(cost.answer, tuple) else cost.answer
            if abs(their_mean - mean) > 5 * spread * math.sqrt((1 / trials + 1 / game.trials) / cells):
                problems.append(f"{game.title}: the answer of {rival} differs")
        _print_row(*row, *["–", "–"] * (len(rivals) - len(able)), _memory(ours))
    return problems


def _nanoseconds(seconds: float) -> str:
    return f"{_two_digits(seconds * 1e9)} ns" if seconds < 1e-6 else f"{_two_digits(seconds * 1e6)} µs"


def has_grown(before: float, now: float) -> bool:
    """Whether a wait is long enough to be felt, and more than a fifth longer than it was."""
    return now > FELT_SECONDS and now > MOST_GROWTH * before


def _against_peer(ours: Cost, theirs: Cost) -> list[str]:
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    return [_time(ours.cpu_seconds), _time(theirs.cpu_seconds), f"{_two_digits(ratio)}×"]


def _change(before: float, now: float) -> list[str]:
    change = f"{now / before - 1:+.0%}"
    return [_time(before), _time(now), f"**{change}**" if has_grown(before, now) else change]


def _time(seconds: float) -> str:
    return f"{_two_digits(seconds * 1000)} ms" if seconds < 0.1 else f"{_two_digits(seconds)} s"


def _memory(cost: Cost) -> str:
    return f"{_two_digits(cost.mebibytes)} MiB"


def _two_digits(number: float) -> str:
    """Round to two significant digits, which is all that a timing is good for."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def _print_heading(*columns: str) -> None:
    print()
    _print_row(*columns)
    _print_row(*["---"] * len(columns))


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
