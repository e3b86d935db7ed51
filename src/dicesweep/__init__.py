"""Exact odds for a whole grid of dice rules, checked by simulation. Only the names exported here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dicesweep.common.errors import ConfigError
from dicesweep.version import __version__

if TYPE_CHECKING:
    from dicesweep.api import count_faces, mod_roll, result, roll, score_throw, survival_prob, sweep

__all__ = [
    "ConfigError",
    "__version__",
    "count_faces",
    "mod_roll",
    "result",
    "roll",
    "score_throw",
    "survival_prob",
    "sweep",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use: the workflow's jobs import this package, and must not pay for pandas.
    if name in __all__:
        return getattr(import_module("dicesweep.api"), name)
    raise AttributeError(f"module 'dicesweep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
