"""The numbers that a study takes from its sheets and profiles, as tables."""

from collections.abc import Iterator
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.config.grid.grid import Axis
from dicesweep.config.grid.profile import typed_value
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words, as_heading, name_in_words
from dicesweep.models.kinds import Compound
from dicesweep.present.wording.small_tables import SmallTable

_MOST_FIELDS = 10  # side by side


class ShownSheet(NamedTuple):
    title: str
    table: SmallTable
    total: int  # of its rows, of which the table may have only the first

    @property
    def parts(self) -> Iterator[SmallTable]:
        """Yields the table a few columns at a time, each with the key, as paper cannot be scrolled."""
        headings, rows, labels, *_ = self.table
        for start in range(labels, len(headings), _MOST_FIELDS):
            top, *body = ([*row[:labels], *row[start : start + _MOST_FIELDS]] for row in (headings, *rows))
            yield SmallTable(top, body, labels, [])


def sheets(study: Study) -> Iterator[ShownSheet]:
    """Yields the axes of profiles, and then the sheets that the rules look up."""
    yield from (_of_profiles(study, name, axis) for name, axis in study.grid.columns.items() if _has_fields(axis))
    for name, key, fields, rows, total in study.sheet_extracts:
        headings = [as_heading(name_in_words(column)) for column in (*key, *fields)]
        yield ShownSheet(f"The sheet {name}", SmallTable(headings, list(map(list, rows)), len(key), []), total)


def _has_fields(axis: Axis) -> bool:
    return axis.holds_profiles and any(profile and profile.fields for profile in axis.values)


def _of_profiles(study: Study, name: str, axis: Axis) -> ShownSheet:
    words = Words(study)
    profiles = [(shown, profile) for shown, profile in zip(axis.shown, axis.values, strict=True) if profile]
    some = profiles[: limits.SHEET_ROWS_SHOWN]
    fields = list(dict.fromkeys(field for _, profile in some for field in profile.fields))
    rows = [[str(shown), *(_text(profile.fields.get(field, "")) for field in fields)] for shown, profile in some]
    headings = [as_heading(words.title(column)) for column in (name, *fields)]
    return ShownSheet(f"Each {words.title(name) or 'case'}", SmallTable(headings, rows, 1, []), len(profiles))


def _text(value: object) -> str:
    return value.spelled_out() if isinstance(value, Compound) else str(typed_value(value))
