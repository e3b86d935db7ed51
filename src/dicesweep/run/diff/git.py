"""Fetches a config's files as they were at a git revision. It runs git's own command, and changes nothing."""

import os
import shutil
import subprocess
from pathlib import Path

from dicesweep.common.errors import ConfigError, quote

_OTHER_WAYS = "Give --against another config or a results folder, or use --set."


class Revision:
    """A commit of the repository that holds a config. Its files are copied into `mirror`, as they are asked for.

    The mirror stands for the root of the disk, so a path that climbs out of the repository stays inside it.
    """

    def __init__(self, name: str, config: Path, mirror: Path) -> None:
        self.name, self.mirror = name, mirror
        self.missing: list[str] = []  # the files that were asked for, and that the commit does not have
        folder = config.parent.resolve()
        top = _git(folder, "rev-parse", "--show-toplevel")
        if top.returncode:
            raise ConfigError(f"{self._not_a_path}git finds no repository for {config}. {_OTHER_WAYS}{_said(top)}")
        self.top = Path(os.fsdecode(top.stdout.removesuffix(b"\n"))).resolve()
        self.commit = self._commit()
        self._drive = Path(folder.anchor)
        self.config = mirror / (folder / config.name).relative_to(self._drive)

    @property
    def _not_a_path(self) -> str:
        return "" if self.name == "HEAD" else f"{quote(self.name)} is no config or results folder, and "

    def _commit(self) -> str:
        found = _git(self.top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{self.name}^{{commit}}")
        if not found.returncode:
            return found.stdout.decode().strip()
        if self.name == "HEAD":
            raise ConfigError(f"this repository has no commit yet, so there is nothing to compare with. {_OTHER_WAYS}")
        problem = f"{self._not_a_path}git knows no such revision."
        if _git(self.top, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
            problem += " This clone is shallow, so it may lack it: `git fetch --unshallow` gets this branch's history."
        raise ConfigError(problem)

    def fetch(self, path: Path) -> None:
        """Puts a file in the mirror, if it existed then. One from outside the repository is copied as it is now."""
        target = Path(os.path.normpath(path))
        if not target.is_relative_to(self.mirror) or target.exists():
            return
        original = self._drive / target.relative_to(self.mirror)
        for folder in map(Path, map(os.path.normpath, path.parents)):  # `rules/../foes.csv` needs `rules` to exist
            if folder.is_relative_to(self.mirror):
                folder.mkdir(parents=True, exist_ok=True)
        if original.is_relative_to(self.top):
            self._fetch_tracked(original, target)
        elif original.is_file():
            shutil.copyfile(original, target)

    def _fetch_tracked(self, original: Path, target: Path) -> None:
        name = original.relative_to(self.top).as_posix()
        question = os.fsencode(f"{self.commit}:{name}\n")
        answer = _git(self.top, "cat-file", "--batch-check", "--follow-symlinks", given=question).stdout.split()
        if answer[1:2] == [b"blob"]:
            # With filters, it is as a checkout would give it, also from Git LFS.
            content = _git(self.top, "cat-file", "--filters", f"--path={name}", answer[0].decode())
            if content.returncode:
                raise ConfigError(f"git cannot read {name}.{_said(content)}")
            target.write_bytes(content.stdout)
        elif answer[:1] == [b"symlink"] and original.is_file():  # which leads out of the repository
            shutil.copyfile(original, target)
        else:
            self.missing.append(name)

    def in_own_words(self, text: str) -> str:
        """Gives a message with `HEAD:rules.yaml` in place of each path in the mirror."""
        top = self.mirror / self.top.relative_to(self._drive)
        return text.replace(f"{top}{os.sep}", f"{self.name}:").replace(f"{self.mirror}{os.sep}", str(self._drive))


def _git(folder: Path, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", str(folder), *words], input=given, capture_output=True, check=False)
    except OSError:
        raise ConfigError(f"comparing with a revision needs git, which is not installed. {_OTHER_WAYS}") from None


def _said(run: subprocess.CompletedProcess[bytes]) -> str:
    return f"\n  git says: {run.stderr.decode(errors='replace').strip()}"
