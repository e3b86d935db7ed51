"""Lets one run at a time write to a results folder."""

import errno
import json
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import FileLock, Timeout

from dicesweep.common.errors import ConfigError
from dicesweep.run.store.folder import Folder

_PATIENCE_SECONDS = 1  # for a run that is just stopping
_NO_LOCKS = {errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}


class TakenError(ConfigError):
    """Another run has the folder."""


class Writer(NamedTuple):
    """A process that claimed a folder. Ids are reused, so its start tells it from a later one."""

    process: int
    started: float
    host: str

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()

    def may_be_running(self) -> bool:
        if not self.is_here:
            return True
        try:
            found = psutil.Process(self.process)
            return abs(found.create_time() - self.started) < 2 and found.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


@contextmanager
def claimed(folder: Folder) -> Iterator[None]:
    """Within this, tasks may be executed in the folder. Raises TakenError if another run has it."""
    folder.private.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        # With its staging folder gone, a job that outlived a killed run can no longer publish anything.
        shutil.rmtree(folder.scratch, ignore_errors=True)
        folder.staging.mkdir(parents=True)
        try:
            yield
        finally:
            shutil.rmtree(folder.scratch, ignore_errors=True)


@contextmanager
def _locked(folder: Folder) -> Iterator[None]:
    """The system's lock dies with its process. Where the disk has none, as on some shares, the note stands in."""
    lock, note = FileLock(folder.private / "lock", fallback_to_soft=False), folder.private / "writer"
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise _refusal(folder, _writer_in(note)) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        if (writer := _writer_in(note)) and writer.may_be_running():
            raise _refusal(folder, writer, "" if writer.is_here else f" If it has ended, delete {note}.") from None
    try:
        ours = Writer(os.getpid(), psutil.Process().create_time(), socket.gethostname())
        note.write_text(json.dumps(ours), encoding="utf-8")
        yield
    finally:
        with suppress(OSError):
            note.unlink()
        lock.release()


def _writer_in(note: Path) -> Writer | None:
    try:
        return Writer(*json.loads(note.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _refusal(folder: Folder, writer: Writer | None, advice: str = "") -> TakenError:
    who = ""
    if writer:
        who = f" (process {writer.process})" if writer.is_here else f" (process {writer.process} on {writer.host})"
    return TakenError(f"another run{who} is already writing to {folder.root}. Wait for it, or stop it.{advice}")
