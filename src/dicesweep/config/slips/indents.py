"""Finds the lines whose indent is wrong, by trying other indents and seeing which leaves the likeliest config."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise, product, takewhile
from typing import NamedTuple

from dicesweep.common.text import keyword
from dicesweep.common.writing import counted
from dicesweep.config import keys
from dicesweep.config.plots.plot_keys import PLOT
from dicesweep.config.slips.outline import DASH, HOLD_MAPPINGS, HOLD_RULES, Entry
from dicesweep.config.study.read_study import study_keys

# How strongly each oddity of an entry suggests a slip.
_UNREADABLE, _MISPLACED, _UNEVEN = 100, 3, 1
_MOST_ODDITIES = 4  # the slip is at or near one of the first


class Reindent(NamedTuple):
    lines: range
    shift: int  # spaces to add; negative to remove some
    problem: str  # with the fix


@dataclass
class _Node:
    entry: Entry
    parent: "_Node | None"
    path: tuple[str, ...]  # the keys that lead to it, and its own
    first_child: Entry | None = None
    oddness: int = 0


def reindents(entries: Sequence[Entry], *, unreadable: bool) -> list[Reindent]:
    """Changes to the indent of one line, or of it and those under it, that leave fewer oddities, the likeliest first.

    If YAML found the text `unreadable`, each must mend a line that does not line up. Else it must move a misplaced key.
    """
    steps = Counter(b.indent - a.indent for a, b in pairwise(entries) if b.indent > a.indent and not a.value)
    step = max(steps, key=steps.__getitem__, default=2)
    nodes = _nested(entries, step)
    least = _UNREADABLE if unreadable else _MISPLACED
    before, found = sum(node.oddness // least for node in nodes), []
    for line, indent in _suspects(nodes, least).items():
        extents = {range(line, line + 1), _with_those_under(line, entries)}
        for lines, wanted in product(extents, _indents_near(line, entries, step) - {indent}):
            shift = wanted - indent
            moved = [entry._replace(indent=entry.indent + shift) if entry.line in lines else entry for entry in entries]
            after = _nested(moved, step)
            if sum(node.oddness // least for node in after) < before:
                node = next(node for node in after if node.entry.line == line)
                unlikeliness = sum(node.oddness for node in after), len(lines), abs(shift), -line, shift
                found.append((unlikeliness, Reindent(lines, shift, _in_words(node, lines, shift))))
    return [reindent for _, reindent in sorted(found)]


def first_out_of_line(entries: Sequence[Entry]) -> int | None:
    """The first line that YAML cannot place under those above it."""
    return next((node.entry.line for node in _nested(entries, 2) if node.oddness >= _UNREADABLE), None)


def _suspects(nodes: Sequence[_Node], least: int) -> dict[int, int]:
    """Each line that may be at fault, with its indent. A wrong indent often shows only at a later line."""
    lines: set[int] = set()
    for place in [place for place, node in enumerate(nodes) if node.oddness >= least][:_MOST_ODDITIES]:
        lines |= {node.entry.line for node in nodes[max(0, place - 2) : place + 2]}
        parent = nodes[place].parent
        while parent and parent.first_child:
            lines |= {parent.entry.line, parent.first_child.line}
            parent = parent.parent
    return {node.entry.line: node.entry.indent for node in reversed(nodes) if node.entry.line in lines}


def _with_those_under(line: int, entries: Sequence[Entry]) -> range:
    first, *later = (entry for entry in entries if entry.line >= line)
    *_, last = first, *takewhile(lambda entry: _depth(entry) > _depth(first), later)
    return range(line, last.line + last.value.count("\n") + 1)


def _indents_near(line: int, entries: Sequence[Entry], step: int) -> set[int]:
    near = {entry.indent for entry in entries if abs(entry.line - line) <= 20}
    return {0} | {indent + more for indent in near for more in (0, step, -step) if indent + more >= 0}


def _in_words(node: _Node, lines: range, shift: int) -> str:
    parent = node.parent
    if not parent or not parent.parent:
        place = "at the top level"
    elif parent.entry.key == DASH:
        place = f"in the item that starts on line {parent.entry.line}"
    else:
        place = f"under `{parent.entry.key}`"
    spaces = counted(abs(shift), "space")
    rest = f" Do the same down to line {lines[-1]}." if len(lines) > 1 else ""
    if shift > 0:
        return f"this line is not indented enough. Add {spaces} at its start, to put it {place}.{rest}"
    return f"this line is indented too far. Remove {spaces} from its start, to put it {place}.{rest}"


def _depth(entry: Entry) -> float:
    """A list's dashes may stand right under the start of its key, and still belong to it."""
    return entry.indent + (0.5 if entry.key == DASH else 0)


def _nested(entries: Sequence[Entry], step: int) -> list[_Node]:
    """Each entry under the nearest one above it that is indented less. `step` is the file's usual indent."""
    root = _Node(Entry(0, -step, "", ""), None, ())
    is_one_study = all(keyword(entry.key or "") != "studies" for entry in entries)
    nodes, parent = [], root
    for entry in entries:
        while parent.parent and _depth(parent.entry) >= _depth(entry):
            parent = parent.parent
        node = _Node(entry, parent, (*parent.path, keyword(entry.key or "")))
        first = parent.first_child = parent.first_child or entry
        if parent.entry.value or _depth(entry) != _depth(first):
            node.oddness += _UNREADABLE
        elif entry is first and DASH not in (entry.key, parent.entry.key):
            node.oddness += _UNEVEN * (entry.indent - parent.entry.indent != step)
        holds_mapping = not entry.value or entry.value[0] in "{*"
        node.oddness += _MISPLACED * _is_misplaced(node.path, holds_mapping, is_one_study)
        nodes.append(parent := node)
    for node in nodes:
        node.oddness += _MISPLACED * (not node.entry.value and not node.first_child)
    return nodes


@lru_cache(maxsize=4096)
def _is_misplaced(path: tuple[str, ...], holds_mapping: bool, is_one_study: bool) -> bool:
    """Whether a config has no place for a key at the end of this path."""
    *parents, key = path
    if key in ("<<", "$schema"):
        return False
    if not parents:
        return not _is_like(key, [*keys.TOP, *(_study_keys() if is_one_study else ())])
    in_study = parents if is_one_study or parents[0] != "studies" else parents[2:]
    if in_study[:1] == ["sheets"] and len(in_study) == 2:
        return not _is_like(key, keys.SHEET)
    if not is_one_study and len(parents) == 2 and parents[0] not in ("define", "decks"):
        return parents[0] != "studies" or not _is_like(key, _study_keys())
    if len(in_study) == 2 and in_study[0] in ("plots", "find"):
        return not _is_like(key, PLOT if in_study[0] == "plots" else keys.FIND)
    if parents[-1] in HOLD_MAPPINGS and not holds_mapping:
        return True
    return key in _study_keys() or (len(in_study) > 1 and in_study[0] in HOLD_RULES)


@cache
def _study_keys() -> frozenset[str]:
    return frozenset(study_keys())


def _is_like(key: str, known: Collection[str]) -> bool:
    """A key that is only misspelt is in the right place."""
    return key in known or bool(get_close_matches(key, known, n=1, cutoff=0.8))
