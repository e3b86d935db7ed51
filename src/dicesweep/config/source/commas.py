"""Refuses values that YAML has split at a comma, inside [ ] or { }."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from ruamel.yaml import events

from dicesweep.common.errors import ConfigError, Line, quote

_FURTHEST = 1000  # characters in which to look for a closing bracket


def _split_at_comma(event: Any, source: str, line: Line | None) -> ConfigError:
    """`event` is YAML's for the value before the comma, and `source` is the whole config."""
    start = event.value
    depths = accumulate((char == "(") - (char == ")") for char in source[event.end_mark.index :][:_FURTHEST])
    if (still_open := start.count("(") - start.count(")")) > 0 and -still_open not in depths:
        fix = "Add the missing ), and put the value in quotes if it holds a comma."
        return ConfigError(f"the bracket ( in {quote(start)} is never closed. {fix}", line)
    return ConfigError(f"YAML split {quote(start + ', ...')} at the comma. Put the whole value in quotes.", line)


def refuse_split_items(items: Sequence[Any], source: str, file: str) -> None:
    """`items` has the YAML event that starts each item of a list."""
    texts = [item.value if isinstance(item, events.ScalarEvent) and not item.style else "" for item in items]
    touching = [after.start_mark.index == before.end_mark.index + 1 for before, after in pairwise(items)]
    spaced = not all(touching)
    for index, (item, text) in enumerate(zip(items, texts, strict=True)):
        line = Line(file, item.start_mark.line + 1)
        if text.count("(") > text.count(")"):
            raise _split_at_comma(item, source, line)
        if index and touching[index - 1] and _is_thousands_comma(texts, index, spaced):
            head = texts[index - 1]
            fixes = f"Write {head}{text} for one number, or {head}, {text} with a space for two"
            raise ConfigError(f"YAML splits {head},{text} at the comma. {fixes}.", line)


def _is_thousands_comma(texts: Sequence[str], index: int, spaced: bool) -> bool:
    """Whether the comma before this item may be a number's own. In [0,50,100] it is not."""
    head, tail = texts[index - 1], texts[index]
    if re.match(r"0[0-9]{2}(?![0-9])", tail):
        return head[-1:].isdigit()
    if not (re.fullmatch(r"[0-9]{3}", tail) and re.search(r"(?<![0-9])[1-9][0-9]?$", head)):
        return False
    # [500, 1,500] spaces its other commas, [750,1,500] falls out of order, and [1,500] is a lone number.
    falls = index > 1 and len(texts[index - 2].lstrip("-")) > len(head)
    return spaced or falls or (len(texts) == 2 and len(head) == 1) or not head.isdigit()


def refuse_lone_key(key: str, before: Any, source: str, line: Line | None) -> None:
    """Inside braces, a key with no value is what is left of a missing space or of a comma within a value.

    `before` is YAML's event for the value before it, if there is one.
    """
    previous = getattr(before, "value", None)
    if previous and (previous.count("(") > previous.count(")") or key[:1].isdigit()) and ":" not in key:
        raise _split_at_comma(before, source, line)
    if key.count("(") > key.count(")") and ":" not in key:
        raise ConfigError(f"YAML split {quote(key + ', ...')} at the comma. Put the name in quotes.", line)
    if ":" in key:
        raise ConfigError(f"YAML needs a space after the colon: write {key.replace(':', ': ', 1)}.", line)
    if previous:
        hint = "If it continues the value before the comma, put that value in quotes, or in [ ] for a list"
        raise ConfigError(f"{quote(key)} has no value. {hint}.", line)
