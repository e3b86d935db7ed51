"""Knows what each of a study's names is, so that one in the wrong place is not called unknown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dicesweep.common.errors import UNKNOWN, quote
from dicesweep.common.text import keyword
from dicesweep.config.grid.grid import LABEL, Block
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.models.base import Model
from dicesweep.models.kinds import Typed


class Meaning(NamedTuple):
    what: str  # to follow "it is"
    why: str  # that a rule cannot use it, wherever a rule does not know it
    serves_as: tuple[str, ...] = ()  # the kinds of thing that it may be, so that no message denies it


_RESULT = ("output", "metric", "variable")
_AXIS = ("axis", "parameter")
_WANTED = (*_RESULT, *_AXIS, "deck", "function", "goal", "choice", "state name")
_SECTIONS = {
    "constants": Meaning("a constant", "Only the rules, the formulas and the constants below it can use it."),
    "sheets": Meaning("a sheet", "Name one of its rows by its key, as in monsters(3).", ("function",)),
    "define": Meaning("a definition", "It is called with brackets, and only by the rules below it.", ("function",)),
    "decks": Meaning("a deck", "The axes and the decks are set up first, so they cannot look at a deck.", ("deck",)),
    "start": Meaning(
        "part of the state, from `start`",
        "The axes and the decks are set up before there is any state. To share a number with them, make it an axis.",
        ("state name",),
    ),
    "let": Meaning(
        "an entry of `let`",
        "The axes, the decks and any `start` are settled before `let` is rolled. To share a number, make it an axis.",
    ),
    "until": Meaning(
        "an ending, from `until`",
        "An ending is a result, which only `derive`, `find` and `expect` can use. Write out its test here.",
        (*_RESULT, "goal"),
    ),
    "totals": Meaning(
        "one of the `totals`",
        "Totals are kept outside the state, so only formulas can use one. If the rules must see it, name it under "
        "`start` instead, and add to it in `step`.",
        (*_RESULT, "goal"),
    ),
    "long_run": Meaning(
        "an entry of `long_run`",
        "It is a result, which only formulas can use. Name it under `let` to share it.",
        _RESULT,
    ),
    "measure": Meaning(
        "a measure",
        "Measures are taken when all else is over, so only later measures, outcomes, `derive`, `find` and "
        "`expect` can use one.",
        (*_RESULT, "goal"),
    ),
    "outcomes": Meaning(
        "an outcome",
        "Outcomes are decided last, so only `derive`, `find` and `expect` can use one. Write out its test here.",
        (*_RESULT, "goal"),
    ),
    "derive": Meaning(
        "a formula, from `derive`",
        "It is worked out from the results of all the rolls, so a rule about one roll cannot use it.",
        _RESULT,
    ),
    "find": Meaning("a search, from `find`", "It is made last, over all the cells, so nothing can use it.", _RESULT),
    "expect": Meaning("an expectation", "It is tested last, so nothing can use it. Name the test in `derive`."),
}


class Glossary:
    """`entries` has the study as it was typed. The axes are filled in once its grid has been read."""

    def __init__(self, entries: Mapping[str, Typed], model: type[Model]) -> None:
        self.entries, self.model = entries, model
        self.blocks: Sequence[Block] = ()
        self.profiles: Mapping[str, TypedSheet] = {}  # by axis

    def clarified(self, message: str) -> str:
        """The message, saying what a name is in place of calling it unknown, if the study has that name."""
        return UNKNOWN.sub(self._clarified, message, count=1)

    def _clarified(self, said: re.Match[str]) -> str:
        look_up = self._in_profiles if said["field"] else self._meanings
        wanted, meanings = said["what"], list(look_up(keyword(said["name"])))
        if not meanings or any(wanted in meaning.serves_as for meaning in meanings):
            return said[0]
        meaning, name = meanings[0], quote(said["name"])
        if wanted == "name":
            # A message that offers no other names goes on to give a reason of its own.
            return f"{name} is {meaning.what}." + (f" {meaning.why}" if said["offer"] else "")
        if wanted in _WANTED:
            fix = " To get it as a result, name it in `measure`." if wanted in _RESULT else ""
            is_rule = meaning in (_SECTIONS["let"], _SECTIONS["start"])
            article = "an" if wanted[0] in "aeiou" else "a"
            return f"{name} is {meaning.what}, not {article} {wanted}.{fix if is_rule else said['offer'] or ''}"
        return said[0]

    def _meanings(self, name: str) -> Iterator[Meaning]:
        for section, meaning in _SECTIONS.items():
            if isinstance(typed := self.entries.get(section), dict):
                yield from (meaning for key in typed if keyword(key.partition("(")[0]) == name)
        if isinstance(endings := self.entries.get("until"), dict):
            if name == "rounds":
                yield Meaning("a result", "It is known only when the game is over.", (*_RESULT, "goal"))
            if name in (f"{keyword(ending)}_round" for ending in endings):
                why = "It is a result, which only `derive`, `find` and `expect` can use."
                yield Meaning("the round in which an ending comes", why, _RESULT)
        if self.model.parameter(name):
            yield Meaning("a parameter", "In a built-in game, dice cannot use parameters. Write the number.", _AXIS)
        yield from self._in_grid(name)
        yield from self._in_profiles(name)

    def _in_grid(self, name: str) -> Iterator[Meaning]:
        for axis, values in (pair for block in self.blocks for pair in block.axes.items()):
            if axis in self.profiles:
                continue
            if axis == name == LABEL:
                yield Meaning("the axis of labels", "It holds only text. Give the rules an axis of numbers.", _AXIS)
            elif keyword(axis) == name:
                yield Meaning("an axis", "Only the rules and the formulas can use it.", _AXIS)
            elif values.labelled and name in map(keyword, map(str, values.shown)):
                why = f'To test for it, put it in quotation marks: {axis} == "{name}".'
                yield Meaning(
                    f"a label of the axis `{axis}`", "Labels are only for the tables." if axis == LABEL else why
                )

    def _in_profiles(self, name: str) -> Iterator[Meaning]:
        for axis, sheet in self.profiles.items():
            example = f"{axis}.{next(iter(sheet.fields), 'field')}"
            if keyword(axis) == name:
                yield Meaning("a profile", f"It has no one value. Use one of its fields, as in {example}.", _AXIS)
            elif name in sheet.fields:
                yield Meaning(f"a field of `{axis}`", f"Write {axis}.{name}.")
            elif label := next((label for label in sheet.labels if keyword(label) == name), None):
                why = f'To test for it, write {axis} == "{label}". For its numbers, use a field, as in {example}.'
                yield Meaning(f"the label of one profile of `{axis}`", why)
