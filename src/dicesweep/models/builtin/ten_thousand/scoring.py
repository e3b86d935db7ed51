"""Scoring tables: which dice are worth what."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from string import ascii_lowercase

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, quote, unknown
from dicesweep.common.text import keyword, whole_number
from dicesweep.models.kinds import Compound, Kind, Typed, scalar

FACES = 6
_MOST_POINTS = 10**9


def _doubling(die: str, points: int, per_face: str = "") -> dict[str, str]:
    return {die * count: f"{points << (count - 3)}{per_face}" for count in range(3, limits.HAND_SIZE + 1)}


PRESETS: dict[str, dict[str, str]] = {
    "family": {
        "1": "100", "5": "50", "111": "1000", "1111": "5000", "11111": "10000",
        "aaa": "100 * a", "aaaa": "200 * a", "aaaaa": "300 * a", "12345": "1000", "23456": "1000",
    },
    "farkle": {
        "1": "100", "5": "50", "111": "300", "aaa": "100 * a", "aaaa": "1000", "aaaaa": "2000", "aaaaaa": "3000",
        "123456": "1500", "aabbcc": "1500", "aaaabb": "1500", "aaabbb": "2500",
    },
    "zilch": {
        "1": "100", "5": "50", **_doubling("1", 1000), **_doubling("a", 100, " * a"),
        "123456": "1500", "aabbcc": "1500", "aaaabb": "1500", "nothing": "500",
    },
}  # fmt: skip


@dataclass(frozen=True, order=True)
class Pattern:
    dice: str  # digits in order, then letters from a, the commonest first
    points: int
    times: str = ""  # the letter whose face multiplies the points

    def __str__(self) -> str:
        return f"{self.dice}: {self.points}" + (f" * {self.times}" if self.times else "")

    def matches(self) -> Iterator[tuple[list[int], int]]:
        """Each set of faces that fits, and its points."""
        letters = sorted(set(self.dice) - set("123456"))
        for faces in permutations(range(1, FACES + 1), len(letters)):
            face_of = dict(zip(letters, faces, strict=True))
            yield [face_of.get(die) or int(die) for die in self.dice], self.points * face_of.get(self.times, 1)


@dataclass(frozen=True)
class Table(Compound):
    patterns: tuple[Pattern, ...]
    nothing: int  # for a full hand in which no pattern matches
    preset: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        return self.preset or self.spelled_out()

    @property
    def is_for_six_dice(self) -> bool:
        return any(len(pattern.dice) == 6 for pattern in self.patterns)

    def as_typed(self) -> Typed:
        return self.preset or dict(entry.split(": ") for entry in self.spelled_out().split(", "))

    def spelled_out(self) -> str:
        return ", ".join([*map(str, self.patterns), *([f"nothing: {self.nothing}"] if self.nothing else [])])


def _points(typed: str) -> tuple[int, str]:
    text = keyword(typed)
    product = re.fullmatch(r"(?P<n>[^*]+)\* *(?P<x>[a-z])", text) or re.fullmatch(r"(?P<x>[a-z]) *\*(?P<n>[^*]+)", text)
    try:
        points = whole_number(product["n"] if product else text)
    except ConfigError:
        raise ConfigError(f"{quote(typed)} is not points. Write a whole number, or 100 * a.") from None
    if not 0 <= points <= _MOST_POINTS:
        raise ConfigError(f"points run from 0, which removes a pattern, to {_MOST_POINTS:,}.")
    return points, product["x"] if product else ""


def _is_a_word(dice: str) -> bool:
    """As a pattern, `run` would match any three different faces. Real ones use neighbouring or repeated letters."""
    letters = Counter(die for die in dice if die in ascii_lowercase)
    return len(letters) > 2 and "".join(sorted(letters)) not in ascii_lowercase and min(letters.values()) == 1


def _pattern(typed: str, worth: str) -> Pattern:
    dice = keyword(typed).replace(" ", "")
    if _is_a_word(dice):
        hint = unknown("key", typed, ("nothing", "extends"))
        spelling = "Spell a pattern out, as in aa for a pair or 12345 for a run, with letters from a, b, c"
        raise ConfigError(hint if hint.endswith("?") else f"{quote(typed)} is a word. {spelling}; or write `nothing`.")
    if not re.fullmatch(r"[1-6a-z]+", dice):
        raise ConfigError(
            f"{quote(typed)} is not a pattern. Use the faces 1 to 6, and letters for any face: 111, aabb."
        )
    letters = Counter(die for die in dice if die.isalpha())
    if len(dice) > limits.HAND_SIZE or len(letters) > FACES:
        raise ConfigError(f"{quote(typed)} can never match: the limit is {limits.HAND_SIZE} dice, of {FACES} faces.")
    points, times = _points(worth)
    if times and times not in letters:
        raise ConfigError(f"the points of {quote(typed)} use the letter {times}, which is not in that pattern.")
    # One spelling per pattern, so that xxx replaces a preset's aaa.
    order = sorted(letters, key=lambda letter: (-letters[letter], letter != times))
    renamed = dict(zip(order, ascii_lowercase, strict=False))
    return Pattern("".join(sorted(renamed.get(die, die) for die in dice)), points, renamed.get(times, ""))


def _preset(typed: Typed) -> Table:
    name = keyword(scalar(typed))
    if name not in PRESETS:
        raise ConfigError(unknown("scoring table", str(typed), PRESETS))
    return _table(PRESETS[name], name)


def _table(typed: dict[str, str], preset: str = "") -> Table:
    bases = [_preset(value) for key, value in typed.items() if keyword(key) == "extends"]
    patterns = {pattern.dice: pattern for base in bases for pattern in base.patterns}
    nothing = bases[0].nothing if bases else 0
    spellings: dict[str, str] = {}
    for key, value in typed.items():
        try:
            name = keyword(key)
            if name == "nothing":
                nothing, times = _points(scalar(value))
                if times:
                    raise ConfigError("`nothing` takes plain points, with no letter.")
            elif name != "extends":
                pattern = _pattern(key, scalar(value))
                name, patterns[pattern.dice] = pattern.dice, pattern
            if spellings.setdefault(name, key) != key:
                raise ConfigError(f"{quote(key)} repeats {quote(spellings[name])}. Keep one of them.")
        except ConfigError as error:
            error.line = getattr(key, "line", None)
            raise
    scoring = sorted((pattern for pattern in patterns.values() if pattern.points), key=lambda p: (len(p.dice), p))
    if not scoring and not nothing:
        raise ConfigError("nothing scores in this table. Add a pattern, as in {1: 100}.")
    return Table(tuple(scoring), nothing, preset)


class Scoring(Kind):
    def read(self, typed: Typed) -> Table:
        return _table(typed) if isinstance(typed, dict) else _preset(typed)

    def choices(self) -> tuple[str, ...]:
        return tuple(PRESETS)

    def lacks_label(self, typed: Typed) -> bool:
        return isinstance(typed, dict) and any(
            keyword(key) == "extends" or (isinstance(value, str) and re.search(r"[0-9]", value) is not None)
            for key, value in typed.items()
        )

    def describe(self) -> str:
        return ", ".join(f"`{name}`" for name in PRESETS) + ", or your own table with a label"
