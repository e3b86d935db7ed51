"""Times dicesweep against its peers, and checks that their answers agree.

Each timing is in CPU seconds, taken in a new process after its imports, so every cache is cold. The median of a few
rounds is kept. The work itself is in races/.
"""

import argparse
import multiprocessing
import platform
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from statistics import median
from typing import Any, NamedTuple

from races import built_in, chains, grids, hard_rules
from races.race import Race, Work

RACES = [*grids.RACES, *chains.RACES, *built_in.RACES, *hard_rules.RACES]
_MOST_ROUNDS, _ENOUGH_SECONDS = 7, 4


class Timing(NamedTuple):
    seconds: float
    mebibytes: int  # of the whole process, the peers' libraries included
    answer: Any


def timed(work: Work) -> Timing:
    time.sleep(0.2)  # BLAS's threads spin for a while once it is loaded, which would count against short work
    start = time.process_time()
    answer = work()
    return Timing(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, answer)


def rounds_of(*works: Work) -> list[list[Timing]]:
    """Each work's timings. They take turns, as a machine's speed drifts."""
    timings: list[list[Timing]] = [[] for _ in works]
    for done in range(1, _MOST_ROUNDS + 1):
        for work, own in zip(works, timings, strict=True):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                own.append(process.submit(timed, work).result())
        if done % 2 and sum(timing.seconds for own in timings for timing in own) > _ENOUGH_SECONDS:
            break
    return timings


def middle(timings: list[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def times_as_fast(ours: list[Timing], theirs: list[Timing]) -> float:
    return median(their.seconds / our.seconds for our, their in zip(ours, theirs, strict=True))


def run(race: Race) -> bool:
    """Prints one line. Returns whether the answers agree."""
    ours, *others = rounds_of(race.ours, *race.peers.values())
    line = f"{race.name:34}{middle(ours).seconds * 1e3:9,.1f} ms{middle(ours).mebibytes:6,} MiB"
    agreed = all(race.agree(ours[0].answer, theirs[0].answer) for theirs in others)
    for peer, theirs in zip(race.peers, others, strict=True):
        ratio, target = times_as_fast(ours, theirs), race.targets.get(peer)
        line += f"{peer:>18}{middle(theirs).seconds * 1e3:7,.0f} ms{ratio:8,.{2 if ratio < 10 else 0}f}×"
        line += f" {'met' if ratio >= target else 'missed'} {target:g}×" if target else ""
    print(line if agreed else f"{line}  ANSWERS DIFFER", flush=True)
    return agreed


def print_simulation_rate() -> None:
    raw, ours = map(middle, rounds_of(built_in.raw_d20s, built_in.our_simulation))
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
