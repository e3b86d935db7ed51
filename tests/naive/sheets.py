"""Rows, profiles and members, and what a field's text stands for. A sheet is a tidy CSV file, with a header."""

import csv
import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from naive.chance import RefusedError
from naive.syntax import Node, parse


@dataclass(frozen=True)
class Row:
    """A row of a sheet, or a profile."""

    sheet: str
    label: str  # its key, in lower case
    texts: dict = field(compare=False)  # by column, in lower case
    rules: dict = field(compare=False)  # likewise: what each cell stands for


@dataclass(frozen=True)
class Member(Row):
    """One of a team. The fields that some line sets are kept in the state: `.hp` there lists everyone's `hp`."""

    place: int | None  # in those lists


NOBODY = Member("", "", {}, {}, None)


@dataclass(frozen=True)
class Team:
    members: tuple


def row_of(sheet, label, fields, in_a_file):
    texts = {column_name(column): str(text).strip().lower() for column, text in fields.items()}
    rules = {column: rule_of(text or "0", exact_division=in_a_file) for column, text in texts.items()}
    return Row(sheet, str(label).lower(), texts, rules)


def column_name(heading):
    return heading.strip().lower().replace(" ", "_")


def rule_of(typed, names=(), exact_division=False):
    """Read the value of a cell, an axis or a constant. Plain text is a word, unless it is one of the `names`."""
    text = str(typed).lower()
    if exact_division and re.fullmatch(r"\d+/\d+", text):
        value = Fraction(text)
        return Node("number", value if value.denominator > 1 else int(value))
    is_plain = re.fullmatch(r"[a-z][a-z ]*", text) and text not in ("df", "yes", "no", "on", "off", "true", "false")
    return Node("word", text) if is_plain and text not in names else parse(text)


class Sheet:
    def __init__(self, name, typed):
        typed = typed if isinstance(typed, dict) else {"file": typed}
        with Path(typed["file"]).open(encoding="utf-8", newline="") as file:
            records = [{column_name(column): text for column, text in one.items()} for one in csv.DictReader(file)]
        key = typed.get("key", next(iter(records[0])))
        self.key = key if isinstance(key, list) else [key]
        self.records = records  # as they were typed
        self.labels = [" ".join(record[column] for column in self.key) for record in records]
        self.rows = [row_of(name, *pair, in_a_file=True) for pair in zip(self.labels, records, strict=True)]

    def find(self, keys):
        """Give the row with these keys, of which each is a number or a word."""
        for row in self.rows:
            if [row.rules[column].parts[0] for column in self.key] == keys:
                return row
        raise RefusedError(f"a sheet has no row for {keys}")
