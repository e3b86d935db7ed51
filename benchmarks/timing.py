"""Runs work in new processes, and measures what it costs."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.checkout import ROOT, Checkout

DEFAULT_ROUNDS = 3
ENOUGH_CPU_SECONDS = 3


class Cost(NamedTuple):
    seconds: float  # by the clock
    cpu_seconds: float  # of all its processes
    mebibytes: float  # the peak of the largest process
    answer: Any = None


class Call(NamedTuple):
    function: str
    arguments: Mapping[str, Any]


class Wait(NamedTuple):
    """Something that a user waits for, which any checkout can be asked to do."""

    name: str
    measure: Callable[[Checkout], Cost]
    agree: Callable[[Any, Any], bool] | None = None  # for two checkouts' answers, if they need not be equal


class WorkFailedError(Exception):
    """A timed process did not finish its work."""


def run(command: Sequence[str | Path], folder: Path, checkout: Checkout) -> Cost:
    """Measure a whole command, from its start to its exit."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=checkout.environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            last_words = output.read().decode(errors="replace")[-500:]
            raise WorkFailedError(f"exit status {process.returncode} after {seconds:.0f} s\n{last_words}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)


def whole_process(module: str, call: Call, checkout: Checkout) -> Cost:
    """Measure a process that starts Python, imports the module, makes one call and exits."""
    cost, _ = _make_calls(module, [call], checkout)
    return cost


def second_call(module: str, first: Call, second: Call, checkout: Checkout) -> Cost:
    """Measure the CPU time of one call, in a process that has made another. The rest is the whole process's."""
    cost, cpu_seconds = _make_calls(module, [first, second], checkout)
    return cost._replace(cpu_seconds=cpu_seconds)


def _make_calls(module: str, calls: list[Call], checkout: Checkout) -> tuple[Cost, float]:
    """Return the process's cost with the last call's answer, and that call's CPU time."""
    exchange = checkout.scratch / "calls.pickle"
    exchange.write_bytes(pickle.dumps((module, [tuple(call) for call in calls])))
    cost = run([sys.executable, "-m", "benchmarks.call", exchange], ROOT, checkout)
    answer, cpu_seconds = pickle.loads(exchange.read_bytes())
    return cost._replace(answer=answer), cpu_seconds


def in_turns(works: Sequence[Callable[[], Cost]], rounds: int | None) -> list[Cost]:
    """Return each work's median cost. They take turns, as a machine's speed drifts.

    If no number of rounds is given, slow work is repeated less, or not at all.
    """
    costs: list[list[Cost]] = [[] for _ in works]
    for _ in range(rounds or DEFAULT_ROUNDS):
        for work, own in zip(works, costs, strict=True):
            if rounds or sum(cost.cpu_seconds for cost in own) < ENOUGH_CPU_SECONDS:
                own.append(work())
    return [_median(own) for own in costs]


def _median(costs: list[Cost]) -> Cost:
    seconds, cpu_seconds, mebibytes, answers = zip(*costs, strict=True)
    return Cost(median(seconds), median(cpu_seconds), median(mebibytes), answers[0])
