"""The shape of the code: imports point one way, and a name means one thing."""

import ast
from collections import Counter

import pytest

from dicesweep.run.plan.code import PACKAGE

# Each may import those before it. Helpers, the modules at the top of the package that are not named here, come first.
LAYERS = ["dice", "models", "config", "identity", "engine", "figures", "report", "pipeline", "api", "watch", "cli"]
ENTRANCES = ("__init__", "__main__")
FILES = sorted(PACKAGE.rglob("*.py"))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def height(part):
    return LAYERS.index(part) if part in LAYERS else -1


def test_every_folder_is_a_layer():
    assert {part_of(path) for path in FILES if path.parent != PACKAGE} <= set(LAYERS)


def test_no_layer_imports_one_above_it():
    upwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in FILES
        if part_of(path) not in ENTRANCES
        for name in imports_of(path)
        if name.startswith("dicesweep.") and height(name.split(".")[1]) > height(part_of(path))
    ]
    assert upwards == []


@pytest.mark.parametrize(
    ("library", "home"), [("matplotlib", {"figures"}), ("pandas", {"api"}), ("snakemake", {"pipeline"})], ids=str
)
def test_slow_libraries_stay_where_they_are_needed(library, home):
    assert {part_of(path) for path in FILES if any(name.split(".")[0] == library for name in imports_of(path))} == home


def test_no_two_classes_share_a_name():
    """So that a reader who has learnt one is not misled by another."""
    modules = (ast.parse(path.read_text(encoding="utf-8")) for path in FILES)
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []
