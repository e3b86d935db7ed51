"""Finds the slip behind text that is not valid YAML, and says it in plain words.

A parser stops where it can go no further, which is often a line or more after the slip. So the text is looked over
again, as an outline: first each entry alone, and then how the entries line up.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Line
from dicesweep.config.slips.indents import first_out_of_line, reindents
from dicesweep.config.slips.outline import BLOCK_OF_TEXT, DASH, QUOTED, Entry, brackets_of, indent_of, outline
from dicesweep.config.source.document import NotYamlError, tidied
from dicesweep.language.syntax.brackets import CLOSERS

_MOST_LINES = 3000  # of a longer file, only the line where the parser stopped is named
_MOST_TRIED = 3
_WIDEST = 100
_TAB = "this line has a tab, shown here as →. YAML does not allow tabs, so use spaces."
_OUT_OF_LINE = (
    "this line's indent matches none above it. Line it up with the entries beside it, and move any lines under it too."
)
_WITHIN_BRACKETS = (
    "something is amiss within the brackets. Put a comma between entries, and quotes around any value that holds a "
    "colon, a comma or brackets of its own."
)
_UNREADABLE = "this line cannot be read. Write it as `name: value`, and put quotes around a value that holds symbols."


class _Slip(NamedTuple):
    line: int
    problem: str  # with the fix
    mended: str | None = None  # the line as it should be, where that is plain


def explained(error: ConfigError, text: str) -> ConfigError:
    """An error from reading the text as YAML, moved to the line of its cause, which is quoted."""
    lines = tidied(text).split("\n")
    if not error.line or not text.strip():
        return error
    stop = min(error.line.number, len(text.rstrip().splitlines()), len(lines))
    is_json = text.lstrip().startswith("{")
    entries = outline(lines) if len(lines) <= _MOST_LINES and not is_json else []
    earlier = [entry for entry in entries if entry.line <= stop]
    if not isinstance(error, NotYamlError):  # an open bracket or quote makes nonsense of the lines after it
        slip = next(filter(None, map(_unclosed, earlier)), _Slip(stop, error.message))
    elif error.is_at_a_tab:
        slip = _Slip(stop, _TAB)
    elif no_bar := _lines_with_no_bar(lines[:stop]):
        slip = no_bar
    else:
        slip = next(_likeliest(earlier, entries, stop), None) or _Slip(stop, error.cause or _last_resort(earlier))
    return _quoting(slip, lines, error.line.file)


def _lines_with_no_bar(lines: list[str]) -> _Slip | None:
    """Whether the last of these lines lies under a `round:` that lacks its `|`."""
    indent = indent_of(lines[-1])
    for number, line in reversed(list(enumerate(lines[:-1], 1))):
        if line.strip() and not line.lstrip().startswith("#") and indent_of(line) < indent:
            indent = indent_of(line)
            if (key := re.fullmatch(r" *(round|setup): *(#.*)?", line, re.IGNORECASE)) and "=" in "".join(
                lines[number:]
            ):
                return _Slip(number, f"the lines of a {key[1]} go below a bar. Write `{key[1]}: |`.")
    return None


def hidden_slip(text: str, file: str, read: Callable[[str], object]) -> ConfigError | None:
    """One indent or colon whose mending lets `read` accept the whole text. Such a slip may leave valid YAML."""
    lines = tidied(text).split("\n")
    if len(lines) > _MOST_LINES or text.lstrip().startswith("{") or re.search(r"(?m)^ *\t", text):
        return None
    for slip, mended in islice(_mendings(outline(lines), lines), _MOST_TRIED):
        with suppress(ConfigError):
            read("\n".join([*lines[: slip.line - 1], *mended, *lines[slip.line - 1 + len(mended) :]]))
            return _quoting(slip, lines, file)
    return None


def _mendings(entries: list[Entry], lines: list[str]) -> Iterator[tuple[_Slip, list[str]]]:
    """Each possible slip, with the lines that would replace as many from its own on."""
    for entry in entries:
        if entry.key is None and (slip := _without_key(entry)).mended:
            yield slip, [lines[entry.line - 1][: entry.indent] + slip.mended]
    for moved, shift, problem in reindents(entries, unreadable=False):
        texts = (lines[number - 1] for number in moved)
        yield _Slip(moved[0], problem), [" " * (indent_of(text) + shift) + text.lstrip() for text in texts]


def _likeliest(earlier: list[Entry], entries: list[Entry], stop: int) -> Iterator[_Slip]:
    out_of_line = first_out_of_line(earlier)
    for above, entry in zip([None, *earlier], earlier, strict=False):
        if out_of_line and entry.line > out_of_line:
            break
        if slip := (above and _fallen_out(entry, above)) or _within(entry):
            yield slip
    if out_of_line:
        for moved, _, problem in reindents([entry for entry in entries if entry.key], unreadable=True):
            if moved[0] <= stop:
                yield _Slip(moved[0], problem)
        yield _Slip(out_of_line, _OUT_OF_LINE)


def _last_resort(earlier: list[Entry]) -> str:
    return _WITHIN_BRACKETS if not earlier or earlier[-1].value.startswith(("[", "{")) else _UNREADABLE


def _within(entry: Entry) -> _Slip | None:
    """A slip that shows in the entry alone."""
    if entry.key is None:
        return _without_key(entry)
    if re.match(r"-[^\W\d]", entry.key):
        return _Slip(entry.line, f"a space is missing after the dash. Write `- {entry.key[1:]}: ...`.")
    if _is_block_of_text(entry):
        return _uneven_text(entry)
    if not entry.value or re.fullmatch(r"\*[\w-]+\s*(#.*)?", entry.value):  # an alias
        return None
    if slip := _unclosed(entry):
        return slip
    if entry.value[0] in "[{":
        return _after_brackets(entry)
    text = re.sub(r"\s+#.*", "", entry.value.partition("\n")[0])
    if quoted := re.match(QUOTED, entry.value):
        if re.fullmatch(r"\s*(#.*)?", entry.value[quoted.end() :]):
            return None
        problem = "the text goes on after its closing quote"
        text = text[1:-1] if text[0] == text[-1] == "'" else text
    elif re.search(r":(\s|$)", text):
        problem = "this line has a second colon"
    elif re.match(r"[]},%@`*&|>]|[-?](\s|$)", text):
        problem = f"a value cannot start with {text[0]}"
    else:
        return None
    fix = f"Put the whole value in quotes: `{_with_key(entry, _in_quotes(text))}`"
    other = "; or, if it is an entry of its own, give it its own line" if "colon" in problem else ""
    return _Slip(entry.line, f"{problem}. {fix}{other}.")


def _is_block_of_text(entry: Entry) -> bool:
    return bool(BLOCK_OF_TEXT.fullmatch(entry.value.partition("\n")[0]))


def _fallen_out(entry: Entry, above: Entry) -> _Slip | None:
    """A line of a value that runs over several, with too small an indent to belong to it."""
    if entry.key is None and _is_block_of_text(above) and not re.match(r"\w+:", entry.value):
        problem = f"this line is not indented enough. To go on with `{above.key}`, indent it further than that name."
        return _Slip(entry.line, problem)
    return None


def _uneven_text(entry: Entry) -> _Slip | None:
    """In a value that runs over several lines, none may start left of the first."""
    lines = enumerate(entry.value.split("\n")[1:], entry.line + 1)
    indents = {number: indent_of(line) for number, line in lines if line.strip() and line.lstrip()[0] != "#"}
    if not indents or (least := min(indents.values())) == indents[first := min(indents)]:
        return None
    lowest = [number for number, indent in indents.items() if indent == least]
    if len(lowest) > 1:
        return _Slip(first, f"this line is indented too far. Line it up with line {lowest[0]}.")
    return _Slip(lowest[0], f"this line is not indented enough. Line it up with line {first}.")


def _without_key(entry: Entry) -> _Slip:
    text = re.sub(r"\s+#.*", "", entry.value)
    if re.match(r"-[^\s0-9]", text):
        problem, mended = "a space is missing after the dash", f"- {text[1:]}"
    elif re.match(r"[^\[{:=]+:\S", text):
        problem, mended = "a space is missing after the colon", text.replace(":", ": ", 1)
    elif parts := re.fullmatch(r"([\w.+-]+(?:\([\w, ]*\))?)(?: *[=;：] *| +|$)(.*)", text):
        problem, mended = "this line has no colon after its name", f"{parts[1]}: {parts[2]}".rstrip()
    else:
        return _Slip(entry.line, "this line is not of the form `name: value`. If it is a comment, start it with #.")
    return _Slip(entry.line, f"{problem}. Write `{_shown(mended)}`.", mended)


def _unclosed(entry: Entry) -> _Slip | None:
    value = entry.value
    if value.startswith(("[", "{")) and (unclosed := brackets_of(value).unclosed):
        at = unclosed[-1]
    elif value.startswith(('"', "'")) and not re.match(QUOTED, value):
        at = 0
    else:
        return None
    opener, line = value[at], entry.line + value.count("\n", 0, at)
    kind = "bracket" if opener in CLOSERS else "quote"
    closer = CLOSERS.get(opener, opener)
    return _Slip(line, f"the {kind} {opener} that opens on this line is never closed. Add the missing {closer}.")


def _after_brackets(entry: Entry) -> _Slip | None:
    end = brackets_of(entry.value).end
    if not (rest := re.sub(r"\s+#.*", "", entry.value[end:]).strip()):
        return None
    line = entry.line + entry.value.count("\n", 0, end)
    if rest[-1] in "]}":
        return _Slip(line, f"the last bracket {rest[-1]} closes nothing. Remove it, or add the one that opens it.")
    if rest == ",":
        return _Slip(line, "a comma follows the closing bracket. Remove it.")
    return _Slip(line, "the line goes on after its closing bracket. If it is all one value, put it in quotes.")


def _in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'" if re.search(r'["\\]', text) else f'"{text}"'


def _with_key(entry: Entry, value: str) -> str:
    return _shown(f"- {value}" if entry.key == DASH else f"{entry.key}: {value}")


def _shown(line: str) -> str:
    """The line cut short, and with nothing that a terminal would obey."""
    text = "".join(char if char.isprintable() else "→" if char == "\t" else "?" for char in line[: _WIDEST + 1])
    return text if len(text) <= _WIDEST else text[: _WIDEST - 3] + "..."


def _quoting(slip: _Slip, lines: list[str], file: str) -> ConfigError:
    """The slip as an error that shows its line, and the last one before it that is not empty."""
    before = islice((number for number in range(slip.line - 1, 0, -1) if lines[number - 1].strip()), 1)
    quoted = (f"{number:>7} | {_shown(lines[number - 1])}" for number in (*before, slip.line))
    return ConfigError("\n".join([slip.problem, *quoted]), Line(file, slip.line))
