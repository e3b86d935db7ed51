"""Hashes of all that decides a file: the config's part in it, the code, and the libraries."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from dicesweep.config.grid import LABEL, Block
from dicesweep.config.study import Recipe

_PACKAGE = Path(__file__).parents[1]
# Apart, so that restyling a plot never simulates again.
_CODE = {
    "compute": (
        ["dice", "models", "engine", "arrays.py", "limits.py", "text.py", "config/grid.py", "config/study.py"],
        ["numpy", "scipy"],
    ),
    "aggregate": (["version.py", "pipeline/work.py"], ["pyarrow"]),
    "plot": (["figures", "config/words.py"], ["matplotlib"]),
    "report": (["report", "config/words.py"], ["jinja2"]),
}


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def code_fingerprint(rule: str) -> str:
    sources, libraries = _CODE[rule]
    paths = [path for name in sources for path in (_PACKAGE / name, *sorted((_PACKAGE / name).rglob("*")))]
    files = [path for path in paths if path.suffix in (".py", ".lark", ".j2", ".css", ".js") and path.is_file()]
    return fingerprint([path.read_bytes() for path in files], [version(library) for library in libraries])


def shard_fingerprint(recipe: Recipe, blocks: list[Block]) -> str:
    """Of a job's own cells alone, without their labels: other cells, or new labels, leave its shard valid."""
    cells = [[(name, len(axis) if name == LABEL else axis.values) for name, axis in b.axes.items()] for b in blocks]
    baseline = sorted((name, repr(axis.values[0])) for name, axis in recipe.baseline.items())
    seed = recipe.seed if recipe.trials else None
    settings = (
        recipe.model_name,
        recipe.model.entries,
        recipe.outputs,
        recipe.trials,
        seed,
        recipe.solve,
        recipe.fractions,
    )
    return fingerprint(code_fingerprint("compute"), settings, baseline, cells)
