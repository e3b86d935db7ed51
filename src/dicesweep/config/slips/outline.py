"""Splits YAML into its `key: value` entries by eye, with no parser, so that it works on text with a slip in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dicesweep.language.syntax.brackets import CLOSERS

DASH = "-"  # the key of an item in a list
HOLD_MAPPINGS = ("studies", "plots", "find")
HOLD_RULES = (
    "let",
    "measure",
    "outcomes",
    "start",
    "step",
    "until",
    "totals",
    "long_run",
    "derive",
    "expect",
    "constants",
)
_HOLD_ENTRIES = (*HOLD_MAPPINGS, *HOLD_RULES, "grid", "baseline", "define", "decks", "sheets", "teams", "where")
QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!'))"""
_KEY = re.compile(rf"""({QUOTED}|[^\s\[{{"'#](?:(?! [#\[{{]|:[\[{{"']).)*?) *:(?:\s+|$)""")
_ANCHOR = re.compile(r"&[\w-]+(?: +|$)")
BLOCK_OF_TEXT = re.compile(r"[|>][-+0-9]* *(#.*)?")
_TOUCHING_COLON = re.compile(r"[\w .(),+-]+:\S")
# Within brackets, a quote opens text only at the start of a value.
_IN_BRACKETS = re.compile(rf"""(?<=[\[{{,:])\s*(?:{QUOTED}|(?P<quote>["']))|\s#.*|(?P<bracket>[][{{}}])""")


class Entry(NamedTuple):
    line: int  # from 1
    indent: int  # the column at which it starts
    key: str | None  # None if it has no colon and space to end one
    value: str  # with any further lines that it runs over; empty if the value is the entries below it


class Brackets(NamedTuple):
    """How a value that starts with [ or { ends."""

    end: int  # just after the last bracket or quote that was read
    unclosed: list[int]  # where each bracket or quote is that is still open there, the innermost last


def brackets_of(value: str) -> Brackets:
    """Reads until the first bracket is closed, or a quote or a closing bracket has no partner."""
    opened: list[int] = []
    for token in _IN_BRACKETS.finditer(value):
        if token["quote"]:
            return Brackets(token.end(), [*opened, token.start("quote")])
        if token["bracket"] in CLOSERS:
            opened.append(token.start())
        elif token["bracket"]:
            if token["bracket"] != CLOSERS[value[opened[-1]]]:
                return Brackets(token.end(), opened)
            opened.pop()
            if not opened:
                return Brackets(token.end(), [])
    return Brackets(len(value), opened)


def outline(lines: Sequence[str]) -> list[Entry]:
    entries: list[Entry] = []
    place = 0
    while place < len(lines):
        line, place = lines[place], place + 1
        if _is_blank(line) or re.match(r"(---|\.\.\.)( |$)|%", line):
            continue
        indent = indent_of(line)
        while dash := re.match(r"-( +|$)", line[indent:]):
            entries.append(Entry(place, indent, DASH, ""))
            indent += dash.end()
        if _is_blank(text := line[indent:]):
            continue
        key = _KEY.match(text)
        value = text[key.end() :] if key else text
        value = value[anchor.end() :] if (anchor := _ANCHOR.match(value)) else value
        entry = Entry(place, indent, key[1] if key else None, "" if _is_blank(value) else value)
        above = entries[-1] if entries else None
        if not key and above and not above.value and indent > above.indent and _is_a_value(entry, above, lines):
            entry = entries.pop()._replace(value=value)
        more = _further_lines(entry, lines, place)
        entries.append(entry._replace(value="\n".join([entry.value, *lines[place : place + more]])))
        place += more
    return entries


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_blank(text: str) -> bool:
    return text.lstrip()[:1] in ("", "#")


def _is_a_value(entry: Entry, above: Entry, lines: Sequence[str]) -> bool:
    """Whether text with no key is the value of the entry above it, rather than an entry with a slip in its colon."""
    if entry.value.startswith(("[", "{", '"', "'")):
        return True
    if above.key in _HOLD_ENTRIES:
        return False
    below = next((line for line in lines[entry.line : entry.line + 50] if not _is_blank(line)), "")
    if indent_of(below) >= entry.indent and _KEY.match(below.lstrip()):
        return False
    return above.key == DASH or not _TOUCHING_COLON.match(entry.value)


def _further_lines(entry: Entry, lines: Sequence[str], start: int) -> int:
    """How many lines, from `lines[start]` on, belong to the entry's value."""
    if not entry.value or entry.key is None:
        return 0
    value, count = entry.value, 0
    for place in range(start, len(lines)):
        if _is_blank(line := lines[place]):
            continue
        is_deeper, has_key = indent_of(line) > entry.indent, bool(_KEY.match(line.lstrip()))
        if BLOCK_OF_TEXT.fullmatch(entry.value):
            belongs = is_deeper
        elif value[0] in "[{":
            is_open = bool(brackets_of(value).unclosed)
            belongs = is_open and (is_deeper or not has_key or value.endswith((",", "[", "{")))
        elif value[0] in "\"'":
            belongs = not re.match(QUOTED, value) and (is_deeper or not has_key)
        else:
            belongs = is_deeper and not has_key
        if not belongs:
            break
        value, count = "\n".join([entry.value, *lines[start : place + 1]]), place + 1 - start
    return count
