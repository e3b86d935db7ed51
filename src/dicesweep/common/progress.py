"""Long work says how far it has come, without knowing whether anybody listens."""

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
