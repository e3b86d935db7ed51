"""Refuses values that YAML has split at a comma, inside [ ] or { }."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ruamel.yaml import events

from dicesweep.errors import ConfigError, quote


def _split_at_comma(start: str, line: int | None) -> ConfigError:
    return ConfigError(f"YAML split {quote(start + ', ...')} at the comma. Put the whole value in quotes.", line)


def refuse_split_items(items: Sequence[Any]) -> None:
    """`items` has the YAML event that starts each item of a list."""
    texts = [item.value if isinstance(item, events.ScalarEvent) and not item.style else "" for item in items]
    touching = [after.start_mark.index == before.end_mark.index + 1 for before, after in pairwise(items)]
    spaced = not all(touching)
    for index, (item, text) in enumerate(zip(items, texts, strict=True)):
        line = item.start_mark.line + 1
        if text.count("(") > text.count(")"):
            raise _split_at_comma(text, line)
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


def refuse_lone_key(key: str, previous: str | None, line: int | None) -> None:
    """Inside braces, a key with no value is what is left of a missing space or of a comma within a value."""
    if previous and (previous.count("(") > previous.count(")") or key[:1].isdigit()) and ":" not in key:
        raise _split_at_comma(previous, line)
    if ":" in key:
        raise ConfigError(f"YAML needs a space after the colon: write {key.replace(':', ': ', 1)}.", line)
    if previous:
        hint = "If it continues the value before the comma, put that value in quotes, or in [ ] for a list"
        raise ConfigError(f"{quote(key)} has no value. {hint}.", line)
