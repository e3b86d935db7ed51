"""Reads what a study's rules stand on: its definitions, its decks, and the axes of each cell."""

import re
from itertools import product
from typing import NamedTuple

from naive.sheets import Sheet, row_of, rule_of
from naive.syntax import Node, parse, parse_face


class Function(NamedTuple):
    parameters: list
    body: Node


class Table(NamedTuple):
    rows: list  # each is the lowest key, the highest key, and the rule. A word is both its keys
    otherwise: Node | None

    def rules(self):
        return [rule for _, _, rule in self.rows] + ([self.otherwise] if self.otherwise else [])


class Cell:
    """One combination of the axes' values, in a study."""

    def __init__(self, study, labels, axes):
        self.study, self.labels, self.sheets = study, labels, _sheets(study)
        names = {name.lower() for name in (*axes, *study.get("constants", {}))}
        self.label_words = {axis.lower(): str(label).lower() for axis, label in labels.items()}
        # The constants are among the axes, and a field that is read straight from an axis is "weapon.damage".
        self.axes = {name.lower(): _axis_rule(value, names) for name, value in axes.items()}
        for name, text in study.get("constants", {}).items():
            self.axes.setdefault(name.lower(), rule_of(text, names, exact_division=True))
        self.definitions = dict(_definition(head, body) for head, body in study.get("define", {}).items())
        self.decks = {name.lower(): _deck(cards) for name, cards in study.get("decks", {}).items()}
        piles = [name.lower() for name in study.get("piles", [])]
        self.decks |= {name: [] for name in piles if "." not in name}
        self.own_piles = {tuple(name.split(".")) for name in piles if "." in name}  # each is a team and a field
        self.pile_fields = {field for _, field in self.own_piles}

    def section(self, key):
        return {name.lower(): parse(text) for name, text in self.study.get(key, {}).items()}


def _sheets(study):
    return {name.lower(): Sheet(name, typed) for name, typed in study.get("sheets", {}).items()}


def _axis_rule(value, names):
    return value if isinstance(value, Node) else rule_of(value, names)


def cells_of(study):
    """List the cells, with those that `where` will leave out."""
    grid = study.get("grid", {})
    for settings in product(*(_settings(axis, values, study) for axis, values in grid.items())):
        labels = {axis: label for axis, (label, _) in zip(grid, settings, strict=True)}
        yield Cell(study, labels, {name: value for _, names in settings for name, value in names.items()})


def _settings(axis, values, study):
    """List an axis's values. Each is a label, and the text or the rule of the names that it sets."""
    if isinstance(values, dict) and all(isinstance(profile, dict) for profile in values.values()):
        empty = {field: "" for profile in values.values() for field in profile}
        rows = [row_of(axis, label, empty | profile, in_a_file=False) for label, profile in values.items()]
        return [_profile(axis, *pair, study) for pair in zip(values, rows, strict=True)]
    if isinstance(values, dict):
        return [(label, {axis: value}) for label, value in values.items()]
    if isinstance(values, list):
        return [(_shown(value), {axis: value}) for value in values]
    if ends := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", str(values)):
        return _settings(axis, list(range(int(ends[1]), int(ends[2]) + 1)), study)
    name, _, column = str(values).partition(".")
    if not (sheet := _sheets(study).get(name)):
        return _settings(axis, [values], study)
    if column:
        return _settings(axis, list(dict.fromkeys(record[column] for record in sheet.records)), study)
    return [_profile(axis, _shown(label), row, study) for label, row in zip(sheet.labels, sheet.rows, strict=True)]


def _shown(value):
    """Give a value as the tables hold it."""
    if not re.fullmatch(r"[\d.]+%?", str(value)):
        return value
    (number,) = parse(value).parts
    return number if isinstance(number, int) else float(number)


def _profile(axis, label, row, study):
    """Only the fields that the study reads from the axis are rolled, to save time."""
    fields = {f"{axis}.{column}": rule for column, rule in row.rules.items() if f"{axis}.{column}" in str(study)}
    return label, {axis: Node("row", row)} | fields


def _definition(head, body):
    name, *parameters = re.findall(r"\w+", head.lower())
    if not isinstance(body, dict):
        return name, Function(parameters, parse(body))
    rows = [(*_keys(str(key)), parse(rule)) for key, rule in body.items() if key != "otherwise"]
    return name, Table(rows, parse(body["otherwise"]) if "otherwise" in body else None)


def _keys(text):
    if text[0].isalpha():
        return text.lower(), text.lower()
    low, high = text.split("..") if ".." in text else (text, text)
    return float(low or "-inf"), float(high or "inf")


def _deck(cards):
    """Read a deck as a die's faces are read."""
    if isinstance(cards, dict):
        return [parse_face(f"{card}:({copies})") for card, copies in cards.items()]
    return [parse_face(card) for card in cards]
