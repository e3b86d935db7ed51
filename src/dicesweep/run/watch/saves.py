"""Notices when a file is saved."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from dicesweep.common import limits

_QUIET_MS = 25  # an editor's writes that are closer than this count as one
_LOOK_ANYWAY_MS = 250  # a network disk may send no events


def _state(path: Path) -> tuple[int, bytes] | None:
    try:
        with path.open("rb") as file:
            return path.stat().st_mtime_ns, file.read(limits.CONFIG_BYTES)
    except OSError:
        return None


class Saves:
    """Remembers some files as they were when they were added. They need not exist."""

    def __init__(self) -> None:
        self.states: dict[Path, tuple[int, bytes] | None] = {}

    def add(self, path: Path) -> None:
        """Call this before the file is read, so that no save can slip between."""
        self.states.setdefault(path, _state(path))

    def wait(self, give_up: Callable[[], bool]) -> bool:
        """Returns True once one of them differs, or False once `give_up` holds. It is asked a few times a second."""
        for _ in self._moments_to_look():
            if any(_state(path) != state for path, state in self.states.items()):
                return True
            if give_up():
                break
        return False

    def _moments_to_look(self) -> Iterator[object]:
        """It is the folders that are watched, since many editors save by putting a new file in the old one's place."""
        yield None
        folders = {folder for path in self.states for folder in (path.parent, path.resolve().parent) if folder.is_dir()}
        with suppress(OSError, RuntimeError):  # the system may have no watches left
            yield from watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                step=_QUIET_MS,
                debounce=_LOOK_ANYWAY_MS,
                rust_timeout=_LOOK_ANYWAY_MS,
                yield_on_timeout=True,
            )
        while True:
            time.sleep(_LOOK_ANYWAY_MS / 1000)
            yield None
