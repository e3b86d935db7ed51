"""Renames and deletions that wait for a file. On Windows, a virus scanner holds each new file for a moment."""

from collections.abc import Callable
from pathlib import Path


def rename(source: Path, target: Path) -> None:
    """Move a file in one step, in place of any that is there."""
    _once_it_is_free(lambda: source.replace(target))


def delete(path: Path) -> None:
    """Delete a file, if it is there."""
    _once_it_is_free(lambda: path.unlink(missing_ok=True))


def _once_it_is_free(act: Callable[[], object]) -> None:
    """Tries for about two and a half seconds in all."""
    try:
        act()
    except PermissionError:
        from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential  # slow to load

        held, longer_each_time = retry_if_exception_type(PermissionError), wait_exponential(multiplier=0.01)
        Retrying(retry=held, wait=longer_each_time, stop=stop_after_attempt(9), reraise=True)(act)
