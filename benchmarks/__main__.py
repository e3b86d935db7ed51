"""Times dicesweep, checks its answers against its peers', and prints the tables of docs/performance.md."""

import argparse
import platform
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from benchmarks import tables, workflow
from benchmarks.checkout import ROOT, copy_of
from benchmarks.races import catalogue
from benchmarks.races.catalogue import Race
from benchmarks.simulation.games import GAMES
from benchmarks.timing import DEFAULT_ROUNDS, Wait


class Part(NamedTuple):
    """One table, of races, waits or simulated games."""

    heading: str
    races: Sequence[Race] = ()
    waits: Sequence[Wait] = ()
    games: Sequence[str] = ()


PARTS = {
    "rules": Part("a rule as a user writes it", races=catalogue.RULES),
    "built-in": Part("a built-in game, or plain dice", races=catalogue.BUILT_IN),
    "hard-races": Part("a hard rule that icepool can ask", races=catalogue.HARD_RACES),
    "hard": Part("a hard rule", waits=catalogue.HARD_RULES),
    "fights": Part("a large fight", waits=catalogue.LARGE_FIGHTS),
    "whole-games": Part("a whole game", waits=catalogue.WHOLE_GAMES),
    "simulation": Part("one simulated trial", games=list(GAMES)),
    "too-large": Part("a rule that is refused", waits=catalogue.TOO_LARGE),
    "workflow": Part("a command", waits=workflow.COMMANDS),
    "scale": Part("a very large study", waits=workflow.AT_SCALE),
    "game": Part("a game of twelve studies", waits=workflow.GAME),
}
DEFAULT_PARTS = [name for name in PARTS if name != "scale"]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}. Default: all but scale")
    parser.add_argument("--only", action="append", metavar="TEXT", help="just the rows whose name holds this text")
    parser.add_argument(
        "--rounds", type=int, metavar="N", help=f"default: up to {DEFAULT_ROUNDS} where sides are compared, else 1"
    )
    parser.add_argument(
        "--against", metavar="CHECKOUT", help="a folder or a commit: time it in turns with this checkout, and no peer"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be 1 or more.")
    return options


def narrowed(part: Part, texts: list[str]) -> Part:
    """Keep the rows whose name holds one of the texts."""

    def is_wanted(row: Race | Wait) -> bool:
        return any(text.lower() in row.name.lower() for text in texts)

    games = [name for name in part.games if any(text.lower() in GAMES[name].title for text in texts)]
    return Part(part.heading, list(filter(is_wanted, part.races)), list(filter(is_wanted, part.waits)), games)


def versions() -> str:
    names = ("numpy", "icepool", "dyce", "stormpy")
    installed = {library.name: library.version for library in distributions() if library.name in names}
    return ", ".join([f"Python {platform.python_version()}", *map(" ".join, sorted(installed.items()))])


def main() -> int:
    options = read_options()
    parts = [narrowed(PARTS[name], options.only or [""]) for name in options.parts or DEFAULT_PARTS]
    parts = [part for part in parts if part.races or part.waits or part.games]
    if not parts:
        raise SystemExit("No row of these parts has such a name.")
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        today = copy_of(str(ROOT), Path(folder, "today"))
        other = copy_of(options.against, Path(folder, "other")) if options.against else None
        print(versions())
        for heading, races, waits, games in parts:
            if games:
                problems += tables.simulations(heading, games, today, other, options.rounds)
            elif other:
                ours = [*(race.our_wait for race in races), *waits]
                problems += tables.changes(heading, ours, today, other, options.rounds)
            elif races:
                problems += tables.races(heading, races, today, options.rounds)
            else:
                problems += tables.waits(heading, waits, today, options.rounds)
    for problem in problems:
        print(f"\n{problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    raise SystemExit(main())
