"""One piece of work, done by dicesweep and by its peers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from dicesweep import sweep

Work = Callable[[], Any]


def close(ours: list[float], theirs: list[Any], within: float = 1e-12) -> bool:
    return len(ours) == len(theirs) and np.allclose(ours, [float(number) for number in theirs], rtol=within, atol=0)


class Race(NamedTuple):
    name: str
    ours: Work
    peers: Mapping[str, Work]
    targets: Mapping[str, float] = {}  # by peer: how many times as fast
    agree: Callable[[Any, Any], bool] = close


def exact(study: Mapping[str, Any], metric: str = "") -> list[float]:
    """A metric, or all of them, in each cell."""
    summary = sweep(study).summary
    return (summary["exact"][summary["metric"] == metric] if metric else summary["exact"]).tolist()
