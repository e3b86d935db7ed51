"""A version of dicesweep to be timed."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Checkout(NamedTuple):
    """A private, compiled copy, so that no side pays for compiling and no edit during a run changes what is timed."""

    source: Path
    scratch: Path  # for the configs and results of its runs

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {
            "PYTHONPATH": str(self.source / "src"),
            "OPENBLAS_NUM_THREADS": "1",  # idle threads spin, and would count as work
            "XDG_CACHE_HOME": str(self.scratch / "cache"),  # or two versions would keep replacing each other's files
        }


def copy_of(version: str, folder: Path) -> Checkout:
    """Copy a checkout's folder, or a commit of this repository, into a new folder."""
    checkout = Checkout(folder / "source", folder / "scratch")
    checkout.scratch.mkdir(parents=True)
    if Path(version, "src", "dicesweep").is_dir():
        shutil.copytree(version, checkout.source, ignore=lambda inside, names: _unwanted(version, inside, names))
    else:
        archive = folder / "source.zip"
        if subprocess.run(["git", "archive", "--output", archive, version], cwd=ROOT, capture_output=True).returncode:
            raise SystemExit(f"{version} is neither a checkout of dicesweep nor a commit of this repository.")
        shutil.unpack_archive(archive, checkout.source)
    compileall.compile_dir(checkout.source / "src", quiet=1)
    _fill_the_cache(checkout)
    return checkout


def _fill_the_cache(checkout: Checkout) -> None:
    """The first run after installing lists the fonts and builds the parser, which no later one waits for."""
    (checkout.scratch / "first.yaml").write_text("{model: single_roll, measure: {total: d7 + 1}}", encoding="utf-8")
    command = [sys.executable, "-m", "dicesweep", "run", "first.yaml"]
    subprocess.run(command, cwd=checkout.scratch, env=checkout.environment, capture_output=True, check=True)


def _unwanted(top: str, inside: str, names: list[str]) -> list[str]:
    """Hidden folders such as .venv are large, and so may the top folder's results be."""
    return [name for name in names if name.startswith(".") or Path(inside, name) == Path(top, "results")]
