"""Renames and deletions that wait for a file. On Windows, a virus scanner holds each new file for a moment."""

from pathlib import Path

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

# About two and a half seconds in all.
_trying_again = retry(
    retry=retry_if_exception_type(PermissionError),
    wait=wait_exponential(multiplier=0.01),
    stop=stop_after_attempt(9),
    reraise=True,
)


@_trying_again
def rename(source: Path, target: Path) -> None:
    """Move a file in one step, in place of any that is there."""
    source.replace(target)


@_trying_again
def delete(path: Path) -> None:
    """Delete a file, if it is there."""
    path.unlink(missing_ok=True)
