"""The results folder. Every file that a task writes is named, with its hash, in that task's *receipt*.

A receipt also holds the task's fingerprint: a hash of everything that decides its files. A task is current only if
its fingerprint and all its files match. Nothing depends on file times or on .snakemake, and only files named in a
receipt are ever removed.
"""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dicesweep.common import held_files
from dicesweep.common.errors import ConfigError

PRIVATE = ".dicesweep"


class Receipt(NamedTuple):
    fingerprint: str | None
    files: Mapping[str, str | None]  # name → hash
    warnings: list[str]


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _move(source: Path, target: Path) -> None:
    """In one step, so that the target is never half there."""
    try:
        held_files.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        beside = target.with_name(f".{target.name}.part")  # a rename works only within one disk
        try:
            shutil.copyfile(source, beside)
            held_files.rename(beside, target)
        finally:
            held_files.delete(beside)


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@dataclass(frozen=True)
class Folder:
    """Files are named relative to `root`, and tasks by a key such as `plot/advantage`."""

    root: Path
    run: str = field(default_factory=lambda: uuid.uuid4().hex[:8], compare=False)  # tells one run's jobs from another's

    @property
    def private(self) -> Path:
        return self.root / PRIVATE

    @property
    def logs(self) -> Path:
        return self.private / "logs"

    @property
    def scratch(self) -> Path:
        """What lasts only as long as a run."""
        return self.private / "tasks"

    @property
    def staging(self) -> Path:
        return self.scratch / f"staging-{self.run}"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Turns the system's refusals into plain ones."""
        try:
            yield
        except OSError as error:
            shown = str(self.root) if len(str(self.root)) <= 100 else f"{str(self.root)[:97]}..."
            problem = f"cannot write to {shown}: {error.strerror}. Put that right, or set `output`."
            raise ConfigError(problem) from None

    def check_usable(self) -> None:
        """Raise OSError, without writing anything, if results could not be put here."""
        for folder in (self.private, self.root / "tables", self.root / "plots"):
            nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
            if not nearest.is_dir():
                raise NotADirectoryError(errno.ENOTDIR, f"{nearest} is not a folder")
            if not os.access(nearest, os.W_OK | os.X_OK):
                raise PermissionError(errno.EACCES, f"{nearest} is not writable")

    def receipt_path(self, key: str) -> Path:
        return self.private / "receipts" / f"{key}.json"

    def receipt(self, key: str) -> Receipt:
        """A missing or damaged receipt reads as an empty one."""
        try:
            found = json.loads(self.receipt_path(key).read_bytes())
            files = {name: digest for name, digest in found["files"].items() if _stays_inside(name)}
            return Receipt(found["fingerprint"], files, list(found["warnings"]))
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return Receipt(None, {}, [])

    def is_current(self, key: str, fingerprint: str) -> bool:
        receipt = self.receipt(key)
        return receipt.fingerprint == fingerprint and all(
            _digest(self.root / name) == digest for name, digest in receipt.files.items()
        )

    def if_intact(self, key: str, name: str) -> Path | None:
        """One of a task's files, if it is still as the task last wrote it."""
        digest = self.receipt(key).files.get(name)
        return self.root / name if digest and _digest(self.root / name) == digest else None

    def leftovers(self, keys: Collection[str]) -> list[str]:
        """The tasks that have a receipt here, and are none of these.

        Where the disk ignores case, `plot/Hits` may be listed for what has since been written as `plot/hits`.
        """
        receipts = self.private / "receipts"
        recorded = {path.relative_to(receipts).as_posix().removesuffix(".json") for path in receipts.rglob("*.json")}
        by_lower = {key.lower(): key for key in keys}
        others = sorted(recorded.difference(keys))
        return [key for key in others if not self._share_a_receipt(key, by_lower.get(key.lower()))]

    def _share_a_receipt(self, key: str, other: str | None) -> bool:
        try:
            return other is not None and self.receipt_path(key).samefile(self.receipt_path(other))
        except OSError:
            return False

    def publish(
        self, key: str, fingerprint: str, staged: Mapping[str, Path], warnings: list[str], staging: Path
    ) -> None:
        """Move finished files into place. The receipt goes first, so that no file is ever left unaccounted for."""
        receipt = Receipt(fingerprint, {name: _digest(path) for name, path in staged.items()}, warnings)
        (draft := staging / "receipt.json").write_text(json.dumps(receipt._asdict()), encoding="utf-8")
        self._remove_files(key, spare=staged)
        for source, target in ((draft, self.receipt_path(key)), *((p, self.root / n) for n, p in staged.items())):
            target.parent.mkdir(parents=True, exist_ok=True)
            _move(source, target)

    def withdraw(self, key: str) -> None:
        """Remove what a task wrote, now that the config no longer makes it."""
        self._remove_files(key)
        self._remove(self.receipt_path(key))

    def _remove_files(self, key: str, spare: Collection[str] = ()) -> None:
        for name, digest in self.receipt(key).files.items():
            # A public file that has changed since is the user's now.
            if name not in spare and (name.startswith(PRIVATE) or _digest(self.root / name) == digest):
                self._remove(self.root / name)

    def _remove(self, path: Path) -> None:
        held_files.delete(path)
        with suppress(OSError):  # stop at the first folder that holds anything
            for parent in path.relative_to(self.root).parents[:-1]:
                (self.root / parent).rmdir()
