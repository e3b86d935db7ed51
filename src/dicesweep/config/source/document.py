"""Reads YAML as the text that was typed, with line numbers. Types come later, from each value's key."""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import chardet
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import keyword
from dicesweep.config.source.commas import refuse_lone_key, refuse_split_items
from dicesweep.models.kinds import Typed

_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CAUSES = (  # each after a clue to it in the parser's own words
    ("escape", "within double quotes, a backslash has a meaning of its own. Write / or \\, or use single quotes."),
    ("special characters", "this line holds an invisible control character. Type the line again."),
    ("quoted scalar", "a quote is never closed. Add the missing one."),
    ("directive", "a line cannot start with %. If it is a comment, start it with #."),
)


class NotYamlError(ConfigError):
    """Where the parser stopped. `slips` looks for the cause, which is often on an earlier line."""

    def __init__(self, line: Line, cause: str = "", is_at_a_tab: bool = False) -> None:
        super().__init__(cause or "this cannot be read. Check its brackets, commas and colons.", line)
        self.cause, self.is_at_a_tab = cause, is_at_a_tab


class Scalar(str):
    line: Line | None = None
    style = ""  # `|` or `>` if it is a block, or `folded` if it otherwise runs on over several lines

    @classmethod
    def at(cls, text: str, line: Line | None) -> Self:
        scalar = cls(text)
        scalar.line = line
        return scalar


class TableInMemory(str):
    """A table from Python, which stands where a spreadsheet's name could. Its text is what messages call it."""

    headings: list[str]
    rows: list[list[str]]
    key: list[str]  # the columns that tell its rows apart, if it knows them

    @classmethod
    def of(cls, name: str, headings: list[str], rows: list[list[str]], key: list[str]) -> Self:
        table = cls(name)
        table.headings, table.rows, table.key = headings, rows, key
        return table


class Items(list[Any]):
    line: Line | None = None


class Entries(dict[str, Any]):
    line: Line | None = None


def line_of(*typed: object) -> Line | None:
    """The line of the first of these that has one."""
    return next((line for item in typed if (line := getattr(item, "line", None))), None)


def value_of(typed: Typed, key: str) -> Typed | None:
    """What a mapping has under this key, in any case. None if it has no such key, or is no mapping."""
    entries = typed.items() if isinstance(typed, dict) else ()
    return next((value for name, value in entries if keyword(name) == key), None)


def as_list(typed: Typed) -> list[Any]:
    """Wherever a list may stand, so may one value alone."""
    return typed if isinstance(typed, list) else [typed]


def with_its_brackets(typed: Typed) -> Typed:
    """A roll such as Roll20's [[2d6]] or AnyDice's [explode d6] as it was typed, where YAML took it for a list."""
    if isinstance(typed, list) and len(typed) == 1 and isinstance(inner := with_its_brackets(typed[0]), str):
        return Scalar.at(f"[{inner}]", line_of(typed))
    return typed


def path_of(typed: str, folders: Sequence[Path]) -> Path:
    """The path of a file that a config names. It starts beside the file in which it was typed.

    A config that came from Python has no file, so the first of `folders` that has the path is taken.
    """
    line = line_of(typed)
    starts = [Path(line.file).parent] if line and line.file else folders
    paths = [start / typed.strip().replace("\\", "/") for start in starts]
    return next(filter(os.path.exists, paths), paths[0])


def text_of(path: Path) -> str:
    return decoded(bytes_of(path, limits.CONFIG_BYTES))


def bytes_of(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise ConfigError(f"cannot read this file: {error.strerror}.") from None
    if len(content) > limit:
        raise ConfigError(f"this file is past the limit of {limit // 10**6} MB.")
    return content


def decoded(content: bytes) -> str:
    text = content.rstrip(b"\x1a")  # DOS ends a file with Ctrl-Z, which chardet takes for a sign of binary data
    found = chardet.detect(text, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    try:
        return content.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise ConfigError("this is not text in a known encoding. Save it as UTF-8.") from None


def tidied(text: str) -> str:
    """The text with plain line ends and spaces. Each line keeps its number."""
    text = re.sub(r"\r\n?", "\n", text).rstrip("\x1a")
    # Text pasted from a web page has no-break spaces where YAML needs plain ones: as indents, and after : , and -.
    text = re.sub(r"(?m)(?:^|(?<=[:,-]))[ \xa0\u202f]+", lambda gap: " " * len(gap[0]), text)
    text = re.sub(r"(?m)[ \t\xa0]+$", "", text)
    if text.lstrip().startswith("{"):  # JSON may be indented with tabs
        text = re.sub(r"(?m)^[ \t]+", " ", text)
    return text


def read_text(text: str, file: str = "", *, may_be_empty: bool = False) -> Typed:
    text = tidied(text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _Composer(text, file).compose(YAML(typ="safe", pure=True).parse(text), may_be_empty)
    except YAMLError as error:
        raise _yaml_error(error, text, file) from None
    except ConfigError:
        raise
    except (AssertionError, ValueError, OverflowError):  # the YAML library's checks on escapes and versions
        raise ConfigError("a backslash within double quotes, or a first line with %, cannot be read.") from None


def _yaml_error(error: YAMLError, text: str, file: str) -> NotYamlError:
    mark = getattr(error, "problem_mark", None)
    at = mark.index if mark else getattr(error, "position", 0)
    said = " ".join(str(getattr(error, part, "")) for part in ("context", "problem", "reason"))
    cause = next((cause for clue, cause in _CAUSES if clue in said), "")
    return NotYamlError(Line(file, text.count("\n", 0, at) + 1), cause, text.startswith("\t", at))


class _Composer:
    """Builds the tree from YAML's events, so that limits are enforced before any memory is spent."""

    def __init__(self, text: str, file: str) -> None:
        self.text, self.file, self.is_json = text, file, bool(re.match(r'\s*{\s*"', text))
        self.anchors: dict[str, tuple[Typed, int, int]] = {}  # with its size and depth
        self.nodes = self.deepest = 0

    def compose(self, stream: Iterable[events.Event], may_be_empty: bool) -> Typed:
        self.events = iter(stream)
        documents = [self.node(next(self.events), 1) for e in self.events if isinstance(e, events.DocumentStartEvent)]
        documents = [document for document in documents if document != ""]
        if len(documents) > 1:
            raise ConfigError("a second YAML document starts here. Remove the --- above it.", line_of(documents[1]))
        if not documents and not may_be_empty:
            raise ConfigError(
                "the config is empty. It needs `studies`; `dicesweep init` writes an example.", Line(self.file, 1)
            )
        return documents[0] if documents else ""

    def count(self, nodes: int, depth: int, line: Line) -> None:
        self.nodes, self.deepest = self.nodes + nodes, max(self.deepest, depth)
        if self.nodes > limits.CONFIG_NODES:
            raise ConfigError(f"a config is limited to {limits.CONFIG_NODES:,} values, aliases included.", line)
        if depth > limits.CONFIG_DEPTH:
            raise ConfigError(f"this is nested past the limit of {limits.CONFIG_DEPTH} levels.", line)

    def node(self, event: Any, depth: int) -> Typed:
        line = Line(self.file, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise ConfigError(
                    f"a * repeats an anchor, and none above is named {quote(event.anchor)}. Put text in quotes.", line
                )
            node, size, height = self.anchors[event.anchor]
            self.count(size, depth + height, line)
            return node
        if event.tag:
            raise ConfigError(
                f"YAML tags such as {quote(str(event.tag))} are not allowed. Remove it, or quote it.", line
            )
        before, outer_deepest, self.deepest = self.nodes, self.deepest, 0
        self.count(1, depth, line)
        if isinstance(event, events.ScalarEvent):
            node = Scalar.at(well_formed(event.value, line), line)
            if event.style in ("|", ">") or (not event.style and event.end_mark.line > event.start_mark.line):
                node.style = event.style or "folded"
        elif isinstance(event, events.SequenceStartEvent):
            node = self.items(depth, line)
        else:
            node = self.entries(depth, line, bool(event.flow_style))
        if event.anchor:
            self.anchors[event.anchor] = (node, self.nodes - before, self.deepest - depth)
        self.deepest = max(self.deepest, outer_deepest)
        return node

    def items(self, depth: int, line: Line) -> Items:
        items, starts = Items(), []
        items.line = line
        while not isinstance(event := next(self.events), events.SequenceEndEvent):
            starts.append(event)
            items.append(self.node(event, depth + 1))
        if not self.is_json:
            refuse_split_items(starts, self.text, self.file)
        return items

    def entries(self, depth: int, line: Line, in_braces: bool) -> Entries:
        entries, own, previous = Entries(), set(), None
        entries.line = line
        while not isinstance(event := next(self.events), events.MappingEndEvent):
            key = self.node(event, depth + 1)
            if not isinstance(key, str):
                raise ConfigError("a name cannot be in brackets. If it is text, put it in quotes.", line_of(key))
            value = self.node(value_event := next(self.events), depth + 1)
            if value == "":
                value = Scalar.at("", line_of(key))  # YAML places an empty value at whatever follows it
                if in_braces:
                    refuse_lone_key(key, previous, self.text, line_of(key))
            if key in own:
                raise ConfigError(f"the key {quote(key)} appears twice. Remove or rename one.", line_of(key))
            own.add(key)
            previous = value_event
            if key != "<<":
                entries[key] = value
                continue
            for merged in as_list(value):
                if not isinstance(merged, dict):
                    raise ConfigError("<< merges mappings, as in `<<: *defaults`.", line_of(key))
                entries.update({name: item for name, item in merged.items() if name not in entries})
        return entries


def well_formed(text: str, line: Line | None) -> str:
    """Joins the surrogate pairs of JSON's escapes, and refuses what no table or page could hold."""
    if text.isascii() and text.isprintable():
        return text
    try:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise ConfigError(f"{quote(text)} holds half of an escaped character.", line) from None
    if any(unicodedata.category(char) == "Cc" and char not in "\t\n" for char in text):
        raise ConfigError(f"{quote(text)} holds a control character. Remove it.", line)
    return text


def from_python(value: Any, depth: int = 1) -> Typed:
    """A Python value as if it had been typed."""
    if depth > limits.CONFIG_DEPTH:
        raise ConfigError(f"this is nested past the limit of {limits.CONFIG_DEPTH} levels.")
    if isinstance(value, str):
        return value if isinstance(value, TableInMemory) else well_formed(str(value), None)
    if isinstance(value, int):
        if abs(value) > limits.NUMBER:
            raise ConfigError("a number is past the limit of ±2^53.")
        return str(value)
    if isinstance(value, float) and 1e-3 <= abs(value) < 1e15:
        # np.linspace gives 0.30000000000000004, whose last digits are noise, and too many for an exact fraction.
        return str(round(float(f"{value:.15g}"), 15))
    if isinstance(value, Mapping):
        entries = {well_formed(str(key), None): from_python(item, depth + 1) for key, item in value.items()}
        if len(entries) < len(value):
            raise ConfigError("two keys of one mapping are the same as text. Remove one.")
        return entries
    if isinstance(value, range) and value and value.step > 0:
        return f"{value[0]}..{value[-1]} step {value.step}"
    if hasattr(value, "tolist"):
        return from_python(value.tolist(), depth + 1)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [from_python(item, depth + 1) for item in value]
    return "" if value is None else well_formed(str(value), None)
