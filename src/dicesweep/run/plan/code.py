"""Which code decides which task, found by following imports from the task's function in `actions.py`.

A module counts whole, with the data files beside it. The exceptions are `actions.py` and the helpers at the top of the
package, which serve every kind of task: of those, only the definitions that are reached count. So restyling a plot,
or rewording a percentage, never simulates again.
"""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from dicesweep.common.caches import kept
from dicesweep.config.identity import identity

PACKAGE = Path(__file__).parents[2]
_ACTIONS = "dicesweep.run.workers.actions"
_INSTALLED_AS = {"PIL": "pillow", "ruamel": "ruamel.yaml"}  # only saves time
# Parsing just these statements takes a twentieth of the time that whole files would, at every start of a run.
_IMPORT = re.compile(r"^ *((?:from [\w.]+ )?import (?:\([^)]*\)|[\w., ]+))(?: *#.*)?$", re.MULTILINE)


class Use(NamedTuple):
    module: str
    name: str = ""  # of one definition; none stands for the whole module

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


class Code(NamedTuple):
    text: str
    uses: list[Use]


@cache
def code_fingerprint(rule: str) -> str:
    ours, *libraries = kept(f"code-{rule}", _whole_package(), partial(_traced, rule)).decode().split()
    return identity(ours, [(name, _library_version(name)) for name in libraries])


@cache
def _whole_package() -> str:
    """Hashing every file takes a tenth of the time that following their imports does."""
    digest = hashlib.sha256()
    for folder, inner, names in os.walk(PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            digest.update(f"{path} ".encode(errors="replace") + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _traced(rule: str) -> bytes:
    """A hash of our own code that the rule can reach, and then the names of the libraries."""
    code = code_of(rule)
    ours = sorted((*use, text) for use, text in code.items() if use.package == "dicesweep")
    libraries = {use.package for use in code} - {"dicesweep", *sys.stdlib_module_names}
    return " ".join([identity(ours), *sorted(libraries)]).encode()


def code_of(rule: str, package: Path = PACKAGE) -> dict[Use, str]:
    """All that a rule's work can reach: the text of our own code, and the libraries, which have none."""
    found: dict[Use, str] = {}
    pending = [Use(_ACTIONS, rule)]
    while pending:
        if (use := pending.pop()) not in found:
            found[use], uses = _read(use, package)
            pending += uses
    return found


@cache
def _read(use: Use, package: Path) -> Code:
    top, *inner = use.module.split(".")
    if top != "dicesweep":
        return Code("", [])
    path = package.joinpath(*inner)
    if use.name and (path.is_dir() and _is_module(path / use.name)):
        return Code("", [Use(f"{use.module}.{use.name}")])
    if not inner:  # the public functions, which no task calls
        return Code("", [])
    if use.name and not path.is_dir() and (inner[0] == "common" or use.module == _ACTIONS):
        return _definition(use, path.with_suffix(".py"))
    if use.name:
        return Code("", [Use(use.module)])
    return _package(use.module, path) if path.is_dir() else _module(use.module, path.with_suffix(".py"))


def _is_module(path: Path) -> bool:
    """By the folder's own listing: where the disk ignores case, the class `Swap` would pass for `swap.py`."""
    return any(other.name in (path.name, f"{path.name}.py") for other in path.parent.iterdir())


def _module(module: str, path: Path) -> Code:
    text = path.read_text(encoding="utf-8")
    uses = [Use(module.rpartition(".")[0])]
    uses += [use for statement in _IMPORT.findall(text) for use in _uses_of(statement)]
    if "import_module(" in text:  # it may load any of its neighbours
        own = module if path.stem == "__init__" else module.rpartition(".")[0]
        for other in path.parent.rglob("[!.]*.py"):
            inner = other.relative_to(path.parent).with_suffix("").parts
            uses.append(Use(".".join([own, *inner]).removesuffix(".__init__")))
    return Code(text, uses)


@cache
def _uses_of(statement: str) -> list[Use]:
    try:
        return [use for _, use in _imported(ast.parse(statement))]
    except SyntaxError:  # prose in a docstring
        return []


def _package(module: str, folder: Path) -> Code:
    """Its `__init__.py`, and its grammars, templates and styles."""
    start = _module(module, folder / "__init__.py")
    data = [
        path
        for path in (*folder.glob("[!.]*.*"), *folder.glob("assets/[!.]*"))
        if path.is_file() and path.suffix != ".py"
    ]
    contents = sorted((path.name, path.read_bytes()) for path in data)
    return Code(start.text + identity(contents), start.uses)


def _definition(use: Use, path: Path) -> Code:
    """The top-level statements that bind one name, and those that bind none, since they might change anything."""
    lines, statements = _parsed(path)
    texts, uses = [], []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            uses += [source for name, source in _imported(statement) if name == use.name]
        elif _bound_by(statement) in (use.name, None):
            first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
            texts += lines[first - 1 : statement.end_lineno]
            uses += [source for _, source in _imported(statement)]
            names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            uses += [Use(use.module, name) for name in names & _names_in(path)]
    return Code("\n".join(texts), uses)


@cache
def _parsed(path: Path) -> tuple[list[str], list[ast.stmt]]:
    text = path.read_text(encoding="utf-8")
    tree = ast.parse(text)
    return text.split("\n"), tree.body[1:] if ast.get_docstring(tree) else tree.body


@cache
def _names_in(path: Path) -> set[str | None]:
    statements = _parsed(path)[1]
    imports = [statement for statement in statements if isinstance(statement, ast.Import | ast.ImportFrom)]
    return {*map(_bound_by, statements), *(name for statement in imports for name, _ in _imported(statement))}


def _bound_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _imported(tree: ast.AST) -> Iterator[tuple[str, Use]]:
    """Each name that the imports in this tree bind, and what it stands for. The linter bans relative imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name.split(".")[0], Use(alias.name)) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((alias.asname or alias.name, Use(node.module or "", alias.name)) for alias in node.names)


@cache
def _library_version(name: str) -> str:
    try:
        return metadata.version(_INSTALLED_AS.get(name, name))
    except metadata.PackageNotFoundError:  # it is installed under another name, which is slow to look up
        return " ".join(map(metadata.version, sorted(set(metadata.packages_distributions().get(name, ())))))
