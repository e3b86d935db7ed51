"""Times dicesweep against its peers, and checks that their answers agree.

Each timing is in CPU seconds, taken in a new process after its imports, so every cache is cold. The best of a few is
kept. The work itself is in races/.
"""

import argparse
import multiprocessing
import platform
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from typing import Any, NamedTuple

from races import built_in, chains, grids, hard_rules
from races.race import Race, Work

RACES = [*grids.RACES, *chains.RACES, *built_in.RACES, *hard_rules.RACES]
_MOST_RUNS, _ENOUGH_SECONDS = 5, 3


class Timing(NamedTuple):
    seconds: float
    mebibytes: int  # of the whole process, the peers' libraries included
    answer: Any


def timed(work: Work) -> Timing:
    time.sleep(0.2)  # BLAS's threads spin for a while once it is loaded, which would count against short work
    start = time.process_time()
    answer = work()
    return Timing(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, answer)


def best_times(*works: Work) -> list[Timing]:
    """They take turns, as a machine's speed drifts."""
    runs: list[list[Timing]] = [[] for _ in works]
    for _ in range(_MOST_RUNS):
        for work, own in zip(works, runs, strict=True):
            if sum(run.seconds for run in own) < _ENOUGH_SECONDS:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    own.append(process.submit(timed, work).result())
    return [min(own, key=lambda run: run.seconds) for own in runs]


def run(race: Race) -> bool:
    """Prints one line. Returns whether the answers agree."""
    ours, *theirs = best_times(race.ours, *race.peers.values())
    peers = dict(zip(race.peers, theirs, strict=True))
    line = f"{race.name:34}{ours.seconds * 1e3:9,.1f} ms{ours.mebibytes:6,} MiB"
    agreed = all(race.agree(ours.answer, peer.answer) for peer in peers.values())
    if peers:
        fastest = min(peers, key=lambda name: peers[name].seconds)
        ratio = peers[fastest].seconds / ours.seconds
        line += f"{fastest:>13}{peers[fastest].seconds * 1e3:8,.0f} ms{ratio:9,.1f}×"
        if race.target:
            line += f"  {'met' if ratio >= race.target else 'missed'} {race.target:g}×"
    print(line if agreed else f"{line}  ANSWERS DIFFER", flush=True)
    return agreed


def print_simulation_rate() -> None:
    raw, ours = best_times(built_in.raw_d20s, built_in.our_simulation)
    rate = built_in.TRIALS * built_in.dice_per_game() / ours.seconds
    numpy_rate = raw.answer / raw.seconds
    print(f"\nThe simulation plays {rate / 1e6:,.0f} million dice a second: {rate / numpy_rate:.0%} of the "
          f"{numpy_rate / 1e6:,.0f} million d20s that NumPy can draw.")  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=[""], help="run just the work whose name holds one of these texts")
    only = parser.parse_args().only
    races = [race for race in RACES if any(text in race.name for text in only)]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "icepool", "dyce", "stormpy"))
    print(f"Python {platform.python_version()}, {libraries}\n")
    agreed = [run(race) for race in races]
    if any(race.ours is built_in.our_simulation for race in races):
        print_simulation_rate()
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
