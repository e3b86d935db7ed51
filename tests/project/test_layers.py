"""The shape of the code: imports point one way, folders are small and introduced, and a name means one thing."""

import ast
from collections import Counter, defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE, TESTS = ROOT / "src" / "dicesweep", ROOT / "tests"

# Each layer may import only those on earlier lines. The simulation checks the solver, so neither may use the other.
LAYERS = [
    {"version"},
    {"common"},
    {"language"},
    {"solve", "simulate"},
    {"models"},
    {"config"},
    {"results"},
    {"present"},
    {"run"},
    {"api"},
    {"cli"},
    {"__init__", "__main__"},
]
HEIGHTS = {layer: height for height, layers in enumerate(LAYERS) for layer in layers}
MOST_ENTRIES = 14  # about a dozen, besides `__init__.py`
# The folders of tests/ that mirror nothing: the project as a whole, and the second interpreter.
NOT_MIRRORED = {"project", "naive"}

# A module is known by its path in the package, such as ("solve", "pools", "die") or ("solve", "__init__").
MODULES = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in sorted(PACKAGE.rglob("*.py"))}
FOLDERS = sorted({module[:depth] for module in MODULES for depth in range(len(module))})


@cache
def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


@cache
def names_imported_by(path):
    """Every import in a file, including those inside functions and those that are only for types."""
    names = []
    for node in ast.walk(tree_of(path)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [tuple(name.split(".")) for name in names]


def module_holding(name):
    """The module that a dotted name, less its leading `dicesweep`, is or belongs to."""
    found = [module for module in (name, (*name, "__init__")) if module in MODULES]
    return found[0] if found else module_holding(name[:-1])


@cache
def imports():
    """Pairs of a module and another of ours that it imports."""
    return [
        (module, module_holding(name[1:]))
        for module, path in MODULES.items()
        for name in names_imported_by(path)
        if name[0] == "dicesweep"
    ]


def circle_in(pairs):
    """One circle among pairs of an importer and what it imports, as text, or None."""
    importers = defaultdict(list)
    for importer, imported in pairs:
        importers[imported].append(importer)
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        return " imports ".join(error.args[1])
    return None


def shown(module):
    return "/".join(module)


def test_all_the_code_is_in_a_layer():
    assert {module[0] for module in MODULES} == set(HEIGHTS)


def test_a_layer_imports_only_earlier_ones():
    wrong = {
        f"{shown(importer)} imports {shown(imported)}"
        for importer, imported in imports()
        if importer[0] != imported[0] and HEIGHTS[imported[0]] >= HEIGHTS[importer[0]]
    }
    assert sorted(wrong) == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: shown(folder) or "top")
def test_the_entries_of_a_folder_import_each_other_in_no_circle(folder):
    """A subfolder counts as one entry. Any circle of modules shows here, in the deepest folder that holds it all."""
    depth = len(folder)
    pairs = [
        (importer[depth], imported[depth])
        for importer, imported in imports()
        if importer[:depth] == imported[:depth] == folder and importer[depth] != imported[depth]
    ]
    assert circle_in(pairs) is None


def test_a_folder_has_about_a_dozen_entries():
    """The top of tests/ is left out, as it has a folder for every layer besides its own."""
    folders = {path.parent for path in [*MODULES.values(), *TESTS.rglob("*.py")]} - {TESTS}
    sizes = {
        folder.relative_to(ROOT).as_posix(): sum(holds_something(entry) for entry in folder.iterdir())
        for folder in folders
    }
    assert {folder: size for folder, size in sizes.items() if size > MOST_ENTRIES} == {}


def holds_something(entry):
    """Whether a reader would count this entry. A folder that has moved may leave its bytecode behind."""
    if entry.name.startswith((".", "__")):
        return False
    return entry.is_file() or any(holds_something(inner) for inner in entry.iterdir())


def test_every_folder_introduces_itself():
    introductions = {folder: MODULES.get((*folder, "__init__")) for folder in FOLDERS}
    assert [shown(f) for f, path in introductions.items() if not (path and ast.get_docstring(tree_of(path)))] == []


def test_the_tests_mirror_the_source():
    tested = {path.parent.relative_to(TESTS).parts for path in TESTS.rglob("test_*.py")} - {()}
    assert sorted(folder for folder in tested if folder not in FOLDERS and folder[0] not in NOT_MIRRORED) == []
    assert {folder[0] for folder in FOLDERS if folder} - {folder[0] for folder in tested} == set()


def test_no_test_file_is_imported():
    """What two test files share belongs in a support module."""
    wrong = {
        path.relative_to(TESTS).as_posix()
        for path in TESTS.rglob("*.py")
        for name in names_imported_by(path)
        if any(part.startswith("test_") for part in name)
    }
    assert sorted(wrong) == []


def test_the_naive_interpreter_shares_no_code_with_the_product():
    libraries = {name[0] for path in (TESTS / "naive").rglob("*.py") for name in names_imported_by(path)}
    assert "naive" in libraries
    assert "dicesweep" not in libraries


@pytest.mark.parametrize(("library", "home"), [("matplotlib", "present"), ("pandas", "api"), ("snakemake", "run")])
def test_slow_libraries_stay_where_they_are_needed(library, home):
    users = {module[0] for module, path in MODULES.items() for name in names_imported_by(path) if name[0] == library}
    assert users == {home}


def test_no_two_classes_share_a_name():
    """So that a reader who has learnt one is not misled by another."""
    trees = map(tree_of, MODULES.values())
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []
