"""Finds the names that a study's text uses and does not itself supply.

It looks at words, and parses nothing. So a rule with a mistake in it still gets its shared entries, and the one
message about it comes from the reader of rules.
"""

import re
from collections.abc import Iterable, Iterator

from dicesweep.common.text import keyword, lower
from dicesweep.config.grid.grid import LABEL
from dicesweep.config.sharing.entries import Mention, SharedEntry, Usage
from dicesweep.config.source.document import as_list, value_of
from dicesweep.config.source.tables.files import names_a_spreadsheet
from dicesweep.language.formulas.resolver import FUNCTION_NAMES
from dicesweep.language.rules.written import GOAL_KEYS
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed

_NAME = r"[^\W\d]\w*"
_WORD_OR_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")
_TOKEN = re.compile(rf"\.\.|\.{_NAME}|(?P<name>(?<!\w){_NAME})(?P<call>\s*\()?|[(){{}}]")
_BARE = re.compile(rf"(?!.*\b(?:if|and|or|not|given)\b){_NAME}( {_NAME})*")
_SHEET_AXIS = re.compile(rf"({_NAME})(\.{_NAME})?")
_FIELD = re.compile(rf"(?<!\.)\.({_NAME})")
_LOOP_NAME = re.compile(rf"\bfor\s+({_NAME})\s+in\b")
_ASSIGNMENT = re.compile(rf"(?:^|:)\s*({_NAME})\s*=(?!=)")

# The sections that hold rules, in the order in which they are played. A name is the study's own from its entry on.
_NAMING = ("teams", "start", "let", "until", "totals", "long_run", "measure", "outcomes")
_PLAYED = ("teams", "start", "setup", "let", "round", "step", "reshuffle", "opponent_chooses", *_NAMING[3:], *GOAL_KEYS)
_FORMULAS = ("derive", "find", "expect")


def mentions_in(typed: Typed) -> set[Mention]:
    """The names in a rule, or in every value of a list or a mapping. Fields, symbols and words are not names."""
    if not isinstance(typed, str):
        return {found for item in _items(typed) for found in mentions_in(item)}
    text = _WORD_OR_COMMENT.sub(" ", lower(typed))
    found: set[Mention] = set()
    brackets: list[str] = []
    for token in _TOKEN.finditer(text):
        if token["name"] and brackets[-1:] != ["{"]:  # a die's faces hold symbols, and names only within ( )
            found.add(Mention(keyword(token["name"]), Usage.CALLED if token["call"] else Usage.IN_A_RULE))
        if token[0][-1] in "({":
            brackets.append(token[0][-1])
        elif token[0] in ")}":
            del brackets[-1:]
    return found - _plain(_LOOP_NAME.findall(text))


def mentions_in_values(typed: Typed) -> set[Mention]:
    """The names in the values of axes, constants and cells, which may be bare words."""
    if not isinstance(typed, str):
        return {found for item in _items(typed) for found in mentions_in_values(item)}
    return {Mention(keyword(typed), Usage.ALONE)} if _BARE.fullmatch(keyword(typed)) else mentions_in(typed)


def fields_named_in(typed: Typed) -> set[str]:
    """Each word that follows a point, as `dice` does in `me.dice`."""
    if isinstance(typed, str):
        return set(_FIELD.findall(lower(typed)))
    return {found for item in _items(typed) for found in fields_named_in(item)}


def mentions_of_entry(entry: SharedEntry) -> set[Mention]:
    if entry.section == "constants":
        return mentions_in_values(entry.typed)
    if entry.section == "sheets":
        return mentions_in_values(value_of(entry.typed, "replace") or "")
    if entry.section == "decks" and isinstance(entry.typed, list):  # of cards, where a mapping has their counts
        return set()
    return mentions_in(entry.typed) - _plain(re.findall(_NAME, entry.heading.partition("(")[2]))


def axes_of(study: Typed) -> set[Mention]:
    """The axes that every one of the study's grids has. Each replaces a constant of its name."""
    axes = set.intersection(*(set(map(keyword, _keys(grid))) for grid in as_list(value_of(study, "grid") or {})))
    return {Mention(axis, use) for axis in axes for use in (Usage.IN_A_RULE, Usage.ALONE)}


def mentions_of_study(study: Typed, model: type[Model], decks: set[Mention]) -> set[Mention]:
    """All but those of its constants, definitions and decks. `decks` has those that a line may set."""
    found = _of_formulas(study, model).union(*_of_grids(study, model))
    if not model.is_built_in():
        baseline = value_of(study, "baseline") or {}
        found |= _of_rules(study, decks) | mentions_in_values([baseline, list(_keys(baseline))])
    return found


def _of_grids(study: Typed, model: type[Model]) -> Iterator[set[Mention]]:
    for grid in as_list(value_of(study, "grid") or {}):
        for axis in _keys(grid):
            values = value_of(grid, keyword(axis)) or ""
            if keyword(axis) == LABEL or model.parameter(keyword(axis)) or names_a_spreadsheet(values):
                continue
            if not model.is_built_in():
                yield mentions_in_values(values)
            if isinstance(values, str) and (sheet := _SHEET_AXIS.fullmatch(keyword(values))):
                yield {Mention(sheet[1], Usage.AS_AN_AXIS)}


def _of_rules(study: Typed, decks: set[Mention]) -> set[Mention]:
    own = _plain(name for name in as_list(value_of(study, "piles") or []) if isinstance(name, str))
    found = _plain(_keys(value_of(study, "reshuffle")))
    for section in _PLAYED:
        typed = value_of(study, section) or ""
        if isinstance(typed, str):
            found |= _of_lines(typed, own, decks)
            own |= _set_by(typed) - decks if section == "round" else set()
        for name, rule in typed.items() if isinstance(typed, dict) else ():
            found |= mentions_in(rule) - own
            if section in _NAMING:
                own |= {
                    Mention(keyword(name)),
                    Mention(keyword(name), Usage.CALLED if section == "teams" else Usage.IN_A_RULE),
                }
    return found


def _of_lines(lines: str, own: set[Mention], decks: set[Mention]) -> set[Mention]:
    """A name that a line sets is the study's own from there on, unless it is a deck."""
    found: set[Mention] = set()
    for line in lines.splitlines():
        found |= (mentions_in(_ASSIGNMENT.sub(" ", line)) | _set_by(line) & decks) - own
        own = own | _set_by(line) - decks
    return found


def _set_by(lines: str) -> set[Mention]:
    texts = _WORD_OR_COMMENT.sub(" ", lower(lines)).splitlines()
    return _plain(name for text in texts for name in (*_ASSIGNMENT.findall(text), *_LOOP_NAME.findall(text)))


def _of_formulas(study: Typed, model: type[Model]) -> set[Mention]:
    """A formula's names are first of all the study's results and parameters. Its functions are no definitions."""
    sections = ("until", "totals", "long_run", "measure", "outcomes", "derive")
    results = [name for section in sections for name in _keys(value_of(study, section))]
    if endings := _keys(value_of(study, "until")):
        results += ["rounds", *(f"{ending}_round" for ending in endings)]
    elif model.is_built_in():
        results += [output.name for output in model.outputs]
    elif not value_of(study, "measure"):
        results.append("total")
    found = mentions_in([value_of(study, section) or "" for section in _FORMULAS]) - _plain(results)
    found -= {Mention(name, Usage.CALLED) for name in FUNCTION_NAMES}
    return (found | mentions_in(value_of(study, "where") or "")) - _plain(p.name for p in model.parameters)


def _items(typed: list[Typed] | dict[str, Typed]) -> Iterable[Typed]:
    return typed.values() if isinstance(typed, dict) else typed


def _keys(typed: Typed | None) -> list[str]:
    return list(typed) if isinstance(typed, dict) else []


def _plain(names: Iterable[str]) -> set[Mention]:
    return {Mention(keyword(name)) for name in names}
