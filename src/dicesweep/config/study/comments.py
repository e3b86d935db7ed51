"""The comments that a user wrote beside a study's rules, which the report repeats."""

import re
from collections.abc import Mapping, Sequence

from dicesweep.common.errors import Line
from dicesweep.config.study.study import Study

_QUOTED_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|\s#+(?P<comment>.*)""")
_WHOLE_LINE = re.compile(r"\s*#+(?P<comment>.*)")
_SWITCHED_OFF = re.compile(r"\s*(- )?[\w(), ]{1,30}: \S")  # a rule that was commented out, and so explains nothing


def comments_on(study: Study, lines: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """By `rule_key`, or by an axis's name. `lines` has those of the config and of each included file."""
    at_line: dict[Line | None, str] = {}  # where several share a line, its comment goes with the last
    if not study.recipe.model.parameters:  # a built-in game explains its own settings
        at_line |= {axis.line: name for name, axis in study.grid.blocks[0].axes.items()}
    for entries in (*study.recipe.model.written.by_key.values(), study.derived_entries):
        at_line |= {expression.line: rule_key(name, str(expression)) for name, expression in entries}
    found = {
        key: _comment_at(lines[line.file], line.number - 1)
        for line, key in at_line.items()
        if line and line.file in lines
    }
    return {key: comment for key, comment in found.items() if comment}


def rule_key(name: str, expression: str) -> str:
    return f"{name} = {expression}"


def _comment_at(lines: Sequence[str], index: int) -> str:
    """The comment at the end of the line, or else those on the lines just above it."""
    for match in _QUOTED_OR_COMMENT.finditer(lines[index]):
        if match["comment"]:
            return match["comment"].strip()
    above: list[str] = []
    while index > 0 and (whole := _WHOLE_LINE.match(lines[index - 1])) and not _SWITCHED_OFF.match(whole["comment"]):
        above.insert(0, whole["comment"].strip())
        index -= 1
    return " ".join(above)
