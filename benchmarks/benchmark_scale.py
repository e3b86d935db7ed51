"""Times the real workflow: against the first release, after an edit, under `watch`, and at scale."""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, median_high
from typing import Any, NamedTuple

from dicesweep import sweep
from dicesweep.config.load import load_config
from dicesweep.pipeline.plan import Plan

ROOT = Path(__file__).parents[1]
RELEASED = "e24a3d0"
REPEATS = 7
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
    cpu_seconds: float  # of all its processes
    mebibytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU-s, {self.mebibytes:.0f} MiB"

    def over(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.2f}× the time, {self.cpu_seconds / other.cpu_seconds:.2f}× the CPU"


def ratios(costs: list[Cost], others: list[Cost]) -> list[float]:
    """Of runs that took turns, as a machine's speed drifts."""
    return [cost.seconds / other.seconds for cost, other in zip(costs, others, strict=True)]


def spread(factors: list[float]) -> str:
    return f"{median(factors):.2f}× ({min(factors):.2f} to {max(factors):.2f})"


def measure(command: list[str], folder: str | Path, source: Path = ROOT) -> Cost:
    """`source` is the checkout whose package is used."""
    environment = os.environ | {"PYTHONPATH": str(source / "src"), "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def run(folder: str | Path, *flags: str, source: Path = ROOT) -> Cost:
    return measure([*SNAKEMAKE, "-s", str(source / "Snakefile"), *flags], folder, source)


def version() -> Cost:
    return measure([*SNAKEMAKE, "--version"], ROOT)


def write_config(folder: str | Path, text: str) -> None:
    Path(folder, "config").mkdir(parents=True, exist_ok=True)
    Path(folder, "config", "config.yaml").write_text(text, encoding="utf-8")


def workflow(study: dict[str, Any], *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        write_config(folder, json.dumps({"studies": {"study": study}}))
        return run(folder, *flags)


def saves(grid: dict[str, Any], trials: int) -> dict[str, Any]:
    return {"model": "death_saves", "grid": grid, "outputs": ["survive"], "trials": trials}


def cells() -> None:
    million = saves(HUNDRED_THOUSAND | {"bonus": "0..9"}, 0)
    small, large = workflow(saves(HUNDRED_THOUSAND, 0), "-c2"), workflow(million, "-c2")
    print(f"100,000 cells: {small}\n1,000,000 cells: {large}, {large.seconds / small.seconds:.1f}× as long")
    print(f"planning 1,000,000 cells: {workflow(million, '-n')}")


def trials() -> None:
    print(f"1,000,000 trials in one cell: {workflow(saves({'saves': 3}, 10**6), '-c2')}")
    billion = saves({"saves": 3}, 10**9)
    ones, twos = [], []
    for _ in range(REPEATS):
        ones.append(workflow(billion, "-c1"))
        twos.append(workflow(billion, "-c2"))
    print(f"1,000,000,000 on one core: {median_high(ones)}")
    print(f"on two: {median_high(twos)}; {spread(ratios(ones, twos))} as fast")


def cores() -> None:
    study = saves({"saves": "3..6", "status": "0..4", "reason": ["success", "fail"], "rule": "advantage"}, 50_000_000)
    start = time.perf_counter()
    sweep(study)
    bare = time.perf_counter() - start
    one, two = workflow(study, "-c1"), workflow(study, "-c2")
    print(f"2 billion trials: {bare:.0f} s in one process; {one} on one core, {one.seconds / bare - 1:.0%} more")
    print(f"on two cores: {two}, {one.seconds / two.seconds:.2f}× as fast")


def ten_million() -> None:
    print(f"10,000,000 cells: {very_many_cells(bonuses=10)}")


def hundred_million() -> None:
    print(f"100,000,000 cells: {very_many_cells(bonuses=100)}")


def very_many_cells(bonuses: int) -> str:
    """A million for each bonus."""
    study = saves(HUNDRED_THOUSAND | {"bonus": f"0..{bonuses - 1}", "natural_1_fails": "1..10"}, 0)
    with tempfile.TemporaryDirectory() as folder:
        write_config(folder, json.dumps({"output": f"{folder}/results", "studies": {"study": study}}))
        config = load_config(Path(folder, "config", "config.yaml"))
        local, cluster = (len(Plan(config, for_cluster).computes) for for_cluster in (False, True))
        cost = run(folder, "-c2")
        size = sum(path.stat().st_size for path in Path(folder, "results").rglob("*")) / 2**20
    return f"{cost}; {size:,.0f} MiB on disk; {local} compute jobs, or {cluster} for a cluster"


def standard() -> None:
    """On the first release's own config. Needs the repository's history."""
    with tempfile.TemporaryDirectory() as name:
        released, before, now = (Path(name, part) for part in ("released", "before", "now"))
        archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True, check=True).stdout
        released.mkdir()
        subprocess.run(["tar", "-x"], cwd=released, input=archive, check=True)
        for source in (released, ROOT):
            compileall.compile_dir(source / "src", quiet=1)
        text = (released / "config" / "config.yaml").read_text(encoding="utf-8")
        for folder in (before, now):
            write_config(folder, text)
        old, new = run(before, "-c8", source=released), run(now, "-c8")
        print(f"the standard analyses at {RELEASED}: {old}\nnow: {new}; {new.over(old)}")
        idle, edited, versions = [], [], []
        for dice in range(5, 5 + REPEATS):
            idle.append(run(now, "-c8"))
            write_config(now, text.replace("roll_time: 4}", f"roll_time: {dice}}}", 1))
            edited.append(run(now, "-c8"))
            versions.append(version())
    print(f"`snakemake --version`: {median_high(versions)}")
    print(f"nothing to do: {median_high(idle)}; {spread(ratios(idle, versions))} that")
    print(f"after one number is edited: {median_high(edited)}; {spread(ratios(edited, versions))} that")


def watch() -> None:
    """From saving the README's example, with one number changed, until report.html is new."""
    example = (ROOT / "README.md").read_text(encoding="utf-8").split("```yaml\n")[1].split("```")[0]
    command = [sys.executable, "-u", "-m", "dicesweep", "watch", "--no-browser"]
    delays, versions = [], []
    with tempfile.TemporaryDirectory() as folder:
        write_config(folder, example)
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as watching:
            updates = (line for line in watching.stdout or () if "Up to date" in line)
            next(updates)
            (report,) = Path(folder).rglob("report.html")
            for bonus in range(9, 9 + REPEATS):
                versions.append(version().seconds)
                earlier, start = report.stat().st_mtime_ns, time.perf_counter()
                write_config(folder, example.replace("[5, 8]", f"[5, {bonus}]"))
                while report.stat().st_mtime_ns == earlier:
                    time.sleep(0.005)
                delays.append(time.perf_counter() - start)
                next(updates)
            watching.terminate()
    delay = median(delays)
    print(f"watch: a new report in {delay:.2f} s, {delay / median(versions):.2f}× `snakemake --version`")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (standard, watch, cells, ten_million, hundred_million, trials, cores)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default all, about 25 minutes")
    for name in parser.parse_args().parts or parts:
        parts[name]()
