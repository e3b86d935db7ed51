"""How far a roll with no highest result, such as an exploding die, is followed before its tail is cut off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

# An endless rule may be off by 1e-15. Each cut loses far less, as one rule can make many cuts.
NEGLIGIBLE = 1e-21
FADED = 1e-15  # where a tail was cut, the last value that is listed is less likely than this

_cut = ContextVar("the chance that one cut may lose", default=NEGLIGIBLE)
_Function = TypeVar("_Function", bound=Callable[..., Any])


def negligible() -> float:
    """The chance that one cut may lose."""
    return _cut.get()


@contextmanager
def followed_to(chance: float) -> Iterator[None]:
    """Cut tails further out, for a question that is about the tail itself."""
    token = _cut.set(chance)
    try:
        yield
    finally:
        _cut.reset(token)


def cached_by_cut(maxsize: int) -> Callable[[_Function], _Function]:
    """`lru_cache`, for a function whose result depends on where tails are cut."""

    def decorate(function: _Function) -> _Function:
        cached = lru_cache(maxsize)(lambda _, *arguments, **named: function(*arguments, **named))
        return cast(_Function, wraps(function)(lambda *arguments, **named: cached(negligible(), *arguments, **named)))

    return decorate
