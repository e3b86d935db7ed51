"""Spares `watch` from reading again the studies that a save has not touched."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dicesweep.config.source.document import line_of
from dicesweep.config.source.tables.cells import field_name
from dicesweep.config.source.tables.files import Spreadsheets, TableRequest
from dicesweep.config.source.tables.table import SheetTable
from dicesweep.config.study.study import Study
from dicesweep.models.kinds import Typed

_FIELD = re.compile(r"\w\.[^\W\d]")


class _Reading(NamedTuple):
    typed: object  # with every line, as a study's messages point to them
    tables: list[tuple[TableRequest, SheetTable]]
    study: Study


class RememberedStudies:
    """A study stands if it is typed as it was, and each column that it names in its spreadsheets is as it was."""

    def __init__(self) -> None:
        self._last: dict[str, _Reading] = {}

    def study(
        self,
        name: str,
        typed: Typed,
        settings: Mapping[str, Any],
        spreadsheets: Spreadsheets,
        read: Callable[[], Study | None],
    ) -> Study | None:
        """The study of the last reading if it stands, and else what `read` gives."""
        now, last = (_with_lines([name, typed]), settings), self._last.pop(name, None)
        if last and last.typed == now:
            # A built-in game takes the columns that are its parameters without naming them.
            text = None if last.study.recipe.model.is_built_in() else field_name(_text_of(typed))
            if all(_is_same(table, spreadsheets.again(request), text) for request, table in last.tables):
                self._last[name] = last
                return last.study
        spreadsheets.given.clear()
        if study := read():
            self._last[name] = _Reading(now, list(spreadsheets.given), study)
        return study


def _with_lines(typed: Typed) -> object:
    if isinstance(typed, str):
        return str(typed), line_of(typed), getattr(typed, "style", "")
    parts = [part for pair in typed.items() for part in pair] if isinstance(typed, dict) else typed
    return isinstance(typed, dict), line_of(typed), [_with_lines(part) for part in parts]


def _text_of(typed: Typed) -> str:
    if isinstance(typed, str):
        return typed
    return " ".join(map(_text_of, [*typed, *typed.values()] if isinstance(typed, dict) else typed))


def _shape(table: SheetTable) -> object:
    label_of_a_sum = next(filter(None, table.rows[-1].cells))
    return table.name, table.separator, table.header, table.first_column, len(table.rows), label_of_a_sum


def _is_same(old: SheetTable, new: SheetTable | None, text: str | None) -> bool:
    """Whether they agree in their shape, and in each column whose name is in the text. With no text, in all."""
    if new is None or new is old:
        return new is old
    if _shape(old) != _shape(new):
        return False
    named = [old.first_column, *(column for name, column in old.columns.items() if text is None or name in text)]
    edited = [(before, after) for before, after in zip(old.rows, new.rows, strict=True) if before != after]
    if any(was.number != now.number or any(was.text(c) != now.text(c) for c in named) for was, now in edited):
        return False
    # A cell may use another field, as in `d8 + weapon.bonus`.
    return not edited or not _FIELD.search(" ".join(row.text(column) for row in new.rows for column in named))
