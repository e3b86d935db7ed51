"""Times the real workflow at scale: a million cells, a billion trials, two cores against one, and an idle run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from dicesweep import sweep

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
HUNDRED_THOUSAND = {
    "saves": "1..10",
    "status": "0..9",
    "reason": ["success", "fail"],
    "rule": ["advantage", "disadvantage"],
    "roll_time": "1..10",
    "dc": "1..25",
}


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.mebibytes:.0f} MiB"


def measure(command: list[str], folder: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def workflow(study: dict[str, Any], *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps({"studies": {"study": study}}))
        return measure([*SNAKEMAKE, "-s", str(SNAKEFILE), "--configfile", "config.json", *flags], folder)


def saves(grid: dict[str, Any], trials: int) -> dict[str, Any]:
    return {"model": "death_saves", "grid": grid, "outputs": ["survive"], "trials": trials}


def cells() -> None:
    million = saves(HUNDRED_THOUSAND | {"bonus": "0..9"}, 0)
    small, large = workflow(saves(HUNDRED_THOUSAND, 0), "-c2"), workflow(million, "-c2")
    print(f"100,000 cells: {small}\n1,000,000 cells: {large}, {large.seconds / small.seconds:.1f}× as long")
    print(f"planning 1,000,000 cells: {workflow(million, '-n')}")


def trials() -> None:
    for count in (10**6, 10**9):
        print(f"{count:,} trials in one cell: {workflow(saves({'saves': 3}, count), '-c2')}")


def cores() -> None:
    study = saves({"saves": "3..6", "status": "0..4", "reason": ["success", "fail"], "rule": "advantage"}, 50_000_000)
    start = time.perf_counter()
    sweep(study)
    bare = time.perf_counter() - start
    one, two = workflow(study, "-c1"), workflow(study, "-c2")
    print(f"2 billion trials: {bare:.0f} s in one process; {one} on one core, {one.seconds / bare - 1:.0%} more")
    print(f"on two cores: {two}, {one.seconds / two.seconds:.2f}× as fast")


def idle() -> None:
    with tempfile.TemporaryDirectory() as folder:
        standard = [*SNAKEMAKE, "-s", str(SNAKEFILE), "--cores", "8"]
        print(f"the standard analyses: {measure(standard, folder)}")
        again, version = (
            min(measure(c, folder).seconds for _ in range(7)) for c in (standard, [*SNAKEMAKE, "--version"])
        )
    print(f"nothing to do: {again:.2f} s, {again / version:.2f}× `snakemake --version`")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (idle, cells, trials, cores)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default all, about 12 minutes")
    for name in parser.parse_args().parts or parts:
        parts[name]()
