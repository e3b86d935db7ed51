"""Reads what a study's rules stand on: its definitions, its decks, and the axes of each cell."""

import re
from itertools import product
from typing import NamedTuple

from naive.syntax import Node, parse, parse_face


class Function(NamedTuple):
    parameters: list
    body: Node


class Table(NamedTuple):
    rows: list  # each is the lowest key, the highest key, and the rule
    otherwise: Node | None

    def rules(self):
        return [rule for _, _, rule in self.rows] + ([self.otherwise] if self.otherwise else [])


class Cell:
    """One combination of the axes' values, in a study."""

    def __init__(self, study, labels, axes):
        self.study, self.labels = study, labels
        self.axes = {name.lower(): parse(text) for name, text in axes.items()}  # a profile's field is "weapon.damage"
        self.definitions = dict(_definition(head, body) for head, body in study.get("define", {}).items())
        self.decks = {name.lower(): _deck(cards) for name, cards in study.get("decks", {}).items()}

    def section(self, key):
        return {name.lower(): parse(text) for name, text in self.study.get(key, {}).items()}


def cells_of(study):
    grid = study.get("grid", {})
    for settings in product(*(_settings(axis, values) for axis, values in grid.items())):
        labels = {axis: label for axis, (label, _) in zip(grid, settings, strict=True)}
        yield Cell(study, labels, {name: text for _, names in settings for name, text in names.items()})


def _settings(axis, values):
    """List an axis's values. Each is a label, and the text of the names that it sets."""
    if isinstance(values, dict) and all(isinstance(profile, dict) for profile in values.values()):
        fields = dict.fromkeys(field for profile in values.values() for field in profile)
        return [
            (label, {f"{axis}.{field}": profile.get(field, 0) for field in fields} | _as_number(axis, label))
            for label, profile in values.items()
        ]
    if isinstance(values, dict):
        return [(label, {axis: value}) for label, value in values.items()]
    if isinstance(values, list):
        return [(value, {axis: value}) for value in values]
    if ends := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", str(values)):
        return _settings(axis, list(range(int(ends[1]), int(ends[2]) + 1)))
    return _settings(axis, [values])


def _as_number(axis, label):
    return {axis: label} if isinstance(label, int) else {}


def _definition(head, body):
    name, *parameters = re.findall(r"\w+", head.lower())
    if not isinstance(body, dict):
        return name, Function(parameters, parse(body))
    rows = [(*_keys(str(key)), parse(rule)) for key, rule in body.items() if key != "otherwise"]
    return name, Table(rows, parse(body["otherwise"]) if "otherwise" in body else None)


def _keys(text):
    low, high = text.split("..") if ".." in text else (text, text)
    return float(low or "-inf"), float(high or "inf")


def _deck(cards):
    """Read a deck as a die's faces are read."""
    if isinstance(cards, dict):
        return [parse_face(f"{card}:({copies})") for card, copies in cards.items()]
    return [parse_face(card) for card in cards]
