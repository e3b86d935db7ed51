"""A version of dicesweep to be timed."""

import compileall
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Checkout(NamedTuple):
    """A private, compiled copy, so that no side pays for compiling and no edit during a run changes what is timed."""

    source: Path
    scratch: Path  # for the configs and results of its runs

    @property
    def environment(self) -> dict[str, str]:
        """It holds BLAS to one thread, as idle threads spin and would count as work."""
        return os.environ | {"PYTHONPATH": str(self.source / "src"), "OPENBLAS_NUM_THREADS": "1"}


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
    return checkout


def _unwanted(top: str, inside: str, names: list[str]) -> list[str]:
    """Hidden folders such as .venv are large, and so may the top folder's results be."""
    return [name for name in names if name.startswith(".") or Path(inside, name) == Path(top, "results")]
