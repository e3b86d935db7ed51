"""The commands that a user waits for."""

import json
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any

import psutil

from benchmarks import bestiary
from benchmarks.checkout import Checkout
from benchmarks.simulation.games import GAMES
from benchmarks.timing import Cost, Wait, WorkFailedError, run

DICESWEEP = [sys.executable, "-u", "-m", "dicesweep"]
MOST_SECONDS_OF_WATCHING = 120
POWER_ATTACK = """
model: single_roll
grid: {power: 1, to_hit: [5, 8], AC: 10..22}
let:
  natural: d20
  hit: natural == 20 or natural > 1 and natural + to_hit - 5 * power >= AC
  attack: (2d12 if natural == 20 else d12) + 3 + 10 * power if hit else 0
measure: {damage: "repeat(2, attack)"}
baseline: {power: 0}
find: {power_attack_pays_up_to: {vary: AC, last: delta(damage) > 0}}
"""
MILLION_CELLS = {
    "saves": "1..10",
    "status": "0..9",
    "reason": ["success", "fail"],
    "rule": ["advantage", "disadvantage"],
    "roll_time": "1..10",
    "dc": "1..25",
    "bonus": "0..9",
}
# The first has a verdict for nine cells in ten, so its table is nearly as long as the summary.
EXPECTATIONS = {
    "a_bonus_never_hurts_much": "survive >= previous(survive over bonus) - 25%",
    "never_hopeless": "average(survive over dc, bonus) > 0",
}


def _config_file(folder: Path) -> Path:
    return folder / "config" / "config.yaml"


def _new_project(folder: Path, config: str) -> Path:
    """Make a folder that holds this config and no results."""
    if folder.exists():
        shutil.rmtree(folder)
    _config_file(folder).parent.mkdir(parents=True)
    _config_file(folder).write_text(config, encoding="utf-8")
    return folder


def _edit_one_number(folder: Path, pattern: str) -> None:
    """Add 1 to the first number that the pattern matches, so that each edit asks something new."""
    before = _config_file(folder).read_text(encoding="utf-8")
    after = re.sub(pattern, lambda number: str(int(number[0]) + 1), before, count=1)
    if after == before:
        raise WorkFailedError(f"nothing in the config matches {pattern}")
    _config_file(folder).write_text(after, encoding="utf-8")


def _snakemake(folder: Path, checkout: Checkout, *flags: str, cores: int = 2) -> Cost:
    command = [sys.executable, "-m", "snakemake", f"--snakefile={checkout.source / 'Snakefile'}", f"--cores={cores}"]
    return run([*command, *flags], folder, checkout)


def standard_analyses(checkout: Checkout) -> Cost:
    config = _config_file(checkout.source).read_text(encoding="utf-8")
    return _snakemake(_new_project(checkout.scratch / "standard", config), checkout)


def _finished_standard_analyses(checkout: Checkout) -> Path:
    folder = checkout.scratch / "standard"
    if not folder.exists():
        standard_analyses(checkout)
    return folder


def nothing_to_do(checkout: Checkout) -> Cost:
    return _snakemake(_finished_standard_analyses(checkout), checkout)


def after_an_edit(checkout: Checkout) -> Cost:
    folder = _finished_standard_analyses(checkout)
    _edit_one_number(folder, r"(?<=roll_time: )\d+(?=\})")
    return _snakemake(folder, checkout)


def command(arguments: list[str], checkout: Checkout) -> Cost:
    """Measure a `dicesweep` command, in a folder that holds one small study."""
    return run([*DICESWEEP, *arguments], _new_project(checkout.scratch / "example", POWER_ATTACK), checkout)


def simulated_game(name: str, checkout: Checkout) -> Cost:
    """Measure a whole run with the default trials and plots. A fight of eight is too large to solve."""
    study = GAMES[name].study() | {"solve": name != "fight"}
    folder = _new_project(checkout.scratch / "game", json.dumps({"studies": {name: study}}))
    return run([*DICESWEEP, "run", "--cores", "2"], folder, checkout)


def death_saves(grid: dict[str, Any], checkout: Checkout, trials: int = 0, cores: int = 2, **keys: Any) -> Cost:
    study = {"model": "death_saves", "grid": grid, "outputs": ["survive"], "trials": trials, **keys}
    folder = _new_project(checkout.scratch / "saves", json.dumps({"studies": {"study": study}}))
    return _snakemake(folder, checkout, cores=cores)


def diff_after_an_edit(checkout: Checkout) -> Cost:
    """Measure a diff of the standard analyses with an edited copy. No results are there, so it computes both."""
    config = _config_file(checkout.source).read_text(encoding="utf-8")
    folder = _new_project(checkout.scratch / "edited", config)
    (folder / "old.yaml").write_text(config, encoding="utf-8")
    _edit_one_number(folder, r"(?<=roll_time: )\d+(?=\})")
    return run([*DICESWEEP, "diff", "--against", "old.yaml", "--out", "diff"], folder, checkout)


def diff_of_two_runs(before: dict[str, Any], after: dict[str, Any], checkout: Checkout) -> Cost:
    """Measure just the comparing of two versions of a study, and the writing of its files. Both are computed first."""
    folder = _new_project(checkout.scratch / "versions", "")
    for output, study in (("before", before), ("results", after)):
        config = {"output": output, "trials": 0, "studies": {"study": study | {"plots": {}}}}
        _config_file(folder).write_text(json.dumps(config), encoding="utf-8")
        _snakemake(folder, checkout, f"{output}/tables/study/summary.parquet")
    return run([*DICESWEEP, "diff", "--against", "before", "--out", "diff"], folder, checkout)


def _million_saves(**more: int) -> dict[str, Any]:
    return {"model": "death_saves", "grid": MILLION_CELLS | more, "outputs": ["survive"]}


def _million_rolls(roll: str) -> dict[str, Any]:
    return {"model": "single_roll", "grid": {"a": "1..1000", "b": "1..1000"}, "measure": {"total": f"a + b + ({roll})"}}


@contextmanager
def _watching(folder: Path, checkout: Checkout) -> Iterator[subprocess.Popen[str]]:
    arguments = [*DICESWEEP, "watch", "--no-browser"]
    with subprocess.Popen(
        arguments, cwd=folder, env=checkout.environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as watch:
        give_up = threading.Timer(MOST_SECONDS_OF_WATCHING, watch.terminate)
        give_up.start()
        try:
            yield watch
        finally:
            give_up.cancel()
            watch.terminate()


def _until_up_to_date(watch: subprocess.Popen[str], start: float) -> Cost:
    """Return the time since `start`, with all the CPU time that `watch` and its workers have used so far."""
    if not any("Up to date" in line for line in watch.stdout or ()):
        raise WorkFailedError("`watch` never said that it was up to date")
    seconds = time.perf_counter() - start
    parent = psutil.Process(watch.pid)
    processes = [parent, *parent.children(recursive=True)]
    times = [process.cpu_times() for process in processes]
    cpu_seconds = sum(used.user + used.system + used.children_user + used.children_system for used in times)
    return Cost(seconds, cpu_seconds, max(process.memory_info().rss for process in processes) / 2**20)


def watch_starts(checkout: Checkout) -> Cost:
    folder, start = _new_project(checkout.scratch / "example", POWER_ATTACK), time.perf_counter()
    with _watching(folder, checkout) as watch:
        return _until_up_to_date(watch, start)


def watch_follows_a_save(checkout: Checkout) -> Cost:
    folder = _new_project(checkout.scratch / "example", POWER_ATTACK)
    with _watching(folder, checkout) as watch:
        before = _until_up_to_date(watch, time.perf_counter())
        _edit_one_number(folder, r"(?<=\[5, )\d+")
        after = _until_up_to_date(watch, time.perf_counter())
    return after._replace(cpu_seconds=after.cpu_seconds - before.cpu_seconds)


def _game(checkout: Checkout, sheet: str, rows: int) -> Path:
    folder = _new_project(checkout.scratch / "bestiary", "")
    bestiary.write_game(folder / "config", sheet, rows)
    return folder


def check_of_a_game(sheet: str, rows: int, checkout: Checkout) -> Cost:
    return run([*DICESWEEP, "check"], _game(checkout, sheet, rows), checkout)


def check_of_plain_studies(checkout: Checkout) -> Cost:
    """Measure as many studies as the game has, with nothing shared and no sheet."""
    studies = "".join(f"  study_{number}:{indent(POWER_ATTACK, '    ')}" for number in range(12))
    return run([*DICESWEEP, "check"], _new_project(checkout.scratch / "plain", f"studies:\n{studies}"), checkout)


def watch_follows_a_cell(sheet: str, checkout: Checkout) -> Cost:
    """Only the study `stealth` uses the cell that is changed."""
    folder, monsters = _game(checkout, sheet, 2000), bestiary.monsters(2000)
    monsters[0]["Notice"] = 11
    bestiary.write_sheet(folder / sheet, monsters)
    with _watching(folder, checkout) as watch:
        before = _until_up_to_date(watch, time.perf_counter())
        (folder / sheet).replace(folder / "config" / sheet)
        after = _until_up_to_date(watch, time.perf_counter())
    return after._replace(cpu_seconds=after.cpu_seconds - before.cpu_seconds)


GAME = [
    Wait("`check` of twelve plain studies", check_of_plain_studies),
    Wait("`check` of the game, with 2,000 rows in a CSV file", partial(check_of_a_game, "monsters.csv", 2000)),
    Wait("`check` of the game, with 2,000 rows in a workbook", partial(check_of_a_game, "monsters.xlsx", 2000)),
    Wait("`check` of the game, with 20,000 rows in a CSV file", partial(check_of_a_game, "monsters.csv", 20_000)),
    Wait("`watch`, from a saved cell of the CSV file", partial(watch_follows_a_cell, "monsters.csv")),
    Wait("`watch`, from a saved cell of the workbook", partial(watch_follows_a_cell, "monsters.xlsx")),
]
COMMANDS = [
    Wait("the standard analyses", standard_analyses),
    Wait("the standard analyses, with nothing to do", nothing_to_do),
    Wait("the standard analyses, after one number is edited", after_an_edit),
    Wait("`dicesweep run` on one small study", partial(command, ["run", "--cores", "2"])),
    Wait("`dicesweep check` on it", partial(command, ["check"])),
    Wait("`dicesweep watch` on it, until first up to date", watch_starts),
    Wait("`dicesweep watch`, from a save until up to date", watch_follows_a_save),
    Wait("`dicesweep odds 3d6 vs 2d10`", partial(command, ["odds", "3d6", "vs", "2d10"])),
    *(
        Wait(f"a whole run of {GAMES[name].title}", partial(simulated_game, name))
        for name in ("attacks", "duel", "fight")
    ),
    Wait("a million death-save cells", partial(death_saves, MILLION_CELLS)),
    Wait("a million death-save cells, with two expectations", partial(death_saves, MILLION_CELLS, expect=EXPECTATIONS)),
    Wait("`dicesweep diff` of the standard analyses, after one number is edited", diff_after_an_edit),
    Wait(
        "`dicesweep diff` of two finished runs of a million death-save cells",
        partial(diff_of_two_runs, _million_saves(natural_1_fails=2), _million_saves(natural_1_fails=1)),
    ),
    Wait("100 million trials in one cell", partial(death_saves, {"saves": 3}, trials=10**8)),
]
AT_SCALE = [
    Wait("a billion trials in one cell", partial(death_saves, {"saves": 3}, trials=10**9)),
    Wait("a billion trials, on one core", partial(death_saves, {"saves": 3}, trials=10**9, cores=1)),
    Wait(
        "`dicesweep diff` of two finished runs of a million distributions, a tenth of which move",
        partial(diff_of_two_runs, _million_rolls("2d6"), _million_rolls("d13 if a % 10 == 0 else 2d6")),
    ),
    Wait("10 million cells", partial(death_saves, MILLION_CELLS | {"natural_1_fails": "1..10"})),
    Wait("100 million cells", partial(death_saves, MILLION_CELLS | {"natural_1_fails": "1..10", "bonus": "0..99"})),
]
