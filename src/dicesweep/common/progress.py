"""Long work says how far it has come, without knowing whether anybody listens."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum


class Work(Enum):
    CELLS_SOLVED = "cells solved"
    TRIALS = "trials simulated"


Listener = Callable[[Work, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def advance(work: Work, amount: float) -> None:
    """Say that this much more is done. It is cheap enough to call for each cell."""
    if listener := _listener.get():
        listener(work, amount)


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def in_all(work: Work, total: float) -> Iterator[None]:
    """What is done within comes to just this much, though it may report only some of it, or begin again."""
    outer, left = _listener.get(), total

    def capped(kind: Work, amount: float) -> None:
        nonlocal left
        if kind is work:
            amount, left = min(amount, left), max(0, left - amount)
        if outer:
            outer(kind, amount)

    with heard_by(capped):
        yield
    advance(work, left)


# One cell can take minutes, and no estimate knows that beforehand. So it also says in words which step it has come to.

_SECONDS_BETWEEN = 10
_teller: ContextVar[Callable[[str], None] | None] = ContextVar("teller", default=None)


@contextmanager
def told_to(say: Callable[[str], None]) -> Iterator[None]:
    """Pass on what a `StateCounter` has counted, every ten seconds or so. Quicker work says nothing."""
    latest = time.monotonic()

    def now_and_then(text: str) -> None:
        nonlocal latest
        if time.monotonic() - latest >= _SECONDS_BETWEEN:
            latest = time.monotonic()
            say(text)

    token = _teller.set(now_and_then)
    try:
        yield
    finally:
        _teller.reset(token)


class StateCounter:
    """Counts the states that one step of solving a cell has dealt with."""

    def __init__(self, doing: str, total: int | None = None) -> None:
        self.doing, self.total, self.done = doing, total, 0
        self._began = time.monotonic()

    def add(self, states: int) -> None:
        self.done += states
        # Many quick cells in a row are not one long solve.
        if (tell := _teller.get()) and time.monotonic() - self._began >= _SECONDS_BETWEEN / 5:
            tell(f"{self.doing}: {self.done:,} {f'of {self.total:,} states' if self.total else 'so far'}")
