"""Names a value by all that it holds. Seeds, shard keys and every task's fingerprint come from here.

The walk is structural, so a new field or a new kind of syntax node counts without being listed anywhere. A value that
cannot be walked is refused: its `repr` might leave something out, or hold a memory address.
"""

import dataclasses
import hashlib
from collections.abc import Mapping, Set
from enum import Enum
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from dicesweep.common.identity_keys import ByIdentity
from dicesweep.config.grid.grid import Grid, ShownFraction
from dicesweep.config.source.place import Place
from dicesweep.language import tree
from dicesweep.language.values.sheet import Sheet
from dicesweep.models.base import Model

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, range, Fraction})
_LONG = 100  # items


def identity(*parts: object, wording: bool = False) -> str:
    """A hash, in hexadecimal, that changes with any field of any part, however deep.

    Dataclass fields with `compare=False`, such as an expression's text, decide no number. They count only under
    `wording`, which is for files that quote the config. Where in the config something stands never counts.
    """
    return hashlib.sha256(spelled(parts, wording).encode()).hexdigest()


def spelled(value: Any, wording: bool = False) -> str:
    """The text that is hashed. It reads like a `repr`, so two can be compared by eye."""
    kind: type = type(value)
    if kind in _PLAIN:
        return repr(value)
    if kind is tree.Expression:
        return _of_expression(ByIdentity([value], value), wording)
    if kind is tuple and len(value) >= _LONG:
        return _of_long_tuple(ByIdentity([value], value), wording)
    return _walked(value, wording)


def _of_held(held: ByIdentity[Any], wording: bool) -> str:
    return _walked(held.value, wording)


# A sheet's rows share a few expressions, and an axis of them is part of each of its study's tasks.
_of_expression, _of_long_tuple = lru_cache(maxsize=4096)(_of_held), lru_cache(maxsize=32)(_of_held)


def _walked(value: Any, wording: bool) -> str:
    kind: type = type(value)
    if kind is Place:
        return "Place()"
    if kind is dict:  # in order, as that of a grid's axes is the order of its rows
        pairs = [f"({spelled(key, wording)}, {spelled(item, wording)})" for key, item in value.items()]
        return f"dict([{', '.join(pairs)}])"
    if Sheet in kind.__mro__:  # the cells that count are those that its model reads
        return f"Sheet({value.name!r})"
    if isinstance(value, ShownFraction):
        return f"{float(value)!r} as {str(value)!r}"
    if (names := _fields(kind, wording)) is not None:
        fields = [f"{name}={spelled(getattr(value, name), wording)}" for name in names]
        return f"{kind.__qualname__}({', '.join(fields)})"
    if isinstance(value, tuple | list | Set):
        items = [spelled(item, wording) for item in value]
        if isinstance(value, Set):
            return f"set({', '.join(sorted(items))})"
        return f"[{', '.join(items)}]" if isinstance(value, list) else f"({', '.join(items)}{_lone_comma(items)})"
    if isinstance(value, Mapping):
        return _walked(dict(value), wording)
    if isinstance(value, Enum):
        return f"{kind.__qualname__}.{value.name}"
    if isinstance(value, str):  # text that remembers its line
        return str.__repr__(value)
    if isinstance(value, np.ndarray) and value.dtype in (bool, np.int32):  # one for each cell, so perhaps millions
        return f"flags({hashlib.sha256(value.tobytes()).hexdigest()})"
    if isinstance(value, np.ndarray | np.generic):
        return spelled(value.tolist(), wording)
    raise TypeError(f"identity() cannot tell one {kind.__qualname__} from another. Make it a dataclass.")


def _lone_comma(items: list[str]) -> str:
    return "," if len(items) == 1 else ""


@cache
def _fields(kind: Any, wording: bool) -> tuple[str, ...] | None:
    """The attributes that tell two of this class apart, or None if it is no record."""
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind) if field.compare or wording]
    elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
        names = list(kind._fields)
    elif issubclass(kind, Model):  # all else in a model or a grid is worked out from these
        names = ["written", "sheet_cells"]
    elif issubclass(kind, Grid):
        names = ["blocks"]
    else:
        return None
    return tuple(name for name in names if name != "line")
