"""Exact odds for a whole grid of dice rules, checked by simulation. Only the names exported here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dicesweep.common.errors import ConfigError
from dicesweep.version import __version__

if TYPE_CHECKING:
    from dicesweep.api.built_in import count_faces, mod_roll, result, roll, score_throw, survival_prob
    from dicesweep.api.game import Game, diff, load
    from dicesweep.api.one_roll import odds
    from dicesweep.api.study import Sweep, sweep

__all__ = [
    "ConfigError",
    "Game",
    "Sweep",
    "__version__",
    "count_faces",
    "diff",
    "load",
    "mod_roll",
    "odds",
    "result",
    "roll",
    "score_throw",
    "survival_prob",
    "sweep",
]
# The module of `api` that holds each name, where that is not `built_in`.
_HOMES = {"Game": "game", "diff": "game", "load": "game", "odds": "one_roll", "Sweep": "study", "sweep": "study"}


def __getattr__(name: str) -> Any:
    # Loaded on first use: the workflow's jobs import this package, and must not pay for pandas.
    if name in __all__:
        return getattr(import_module(f"dicesweep.api.{_HOMES.get(name, 'built_in')}"), name)
    raise AttributeError(f"module 'dicesweep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
