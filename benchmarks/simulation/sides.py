"""Each side plays so many trials in every cell of a game, and gives the mean score over them all."""

import ctypes
import subprocess
import tempfile
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean

from benchmarks.simulation import in_python
from benchmarks.simulation.games import GAMES

COMPILER = "cc"


def with_dicesweep(name: str, trials: int) -> tuple[float, float]:
    """Also gives the spread of one trial's score, within its cell."""
    from dicesweep import sweep  # the loops are not to be charged for loading it

    summary = sweep(GAMES[name].study() | {"solve": False, "outputs": ["score"]}, trials=trials).summary
    return float(summary["simulated"].mean()), float((summary["sd"] ** 2).mean() ** 0.5)


def with_python(name: str, trials: int) -> float:
    game = GAMES[name]
    play = getattr(in_python, game.loop or name)
    return fmean(sum(play(a, b) for _ in range(trials)) / trials for a, b in product(game.a, game.b))


@cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("in_c.c"), Path(folder, "games.so")
        subprocess.run([COMPILER, "-O2", "-shared", "-fPIC", "-o", built, source], check=True)
        return ctypes.CDLL(str(built))


def with_c(name: str, trials: int) -> float:
    game = GAMES[name]
    total = getattr(_library(), f"{game.loop or name}_total")
    return fmean(total(a, b, trials) / trials for a, b in product(game.a, game.b))
