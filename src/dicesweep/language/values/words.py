"""Words, such as "Rogue". A resolved rule holds each as a whole number: its place in the study's vocabulary."""

import re

from dicesweep.common.text import as_word, lower

_LIKE_WORDS = re.compile(
    r"""
    (?:(?:[0-9]+(?:st|nd|rd|th)|\+[0-9]+)[ ])?  # 3rd Legion, +1 Sword
    [^\W\d][\w'’]*
    (?:(?:[ -]|[.,][ ]|[ ]&[ ]|/(?=[^\W\d]))[\w'’]+)*  # Half-Orc, Fire/Ice
    (?:[.!]|[ ]\+[0-9]+|[ ]\([^\W\d][\w ]*\))?  # Sword +1, Orc (elite)
    """,
    re.VERBOSE,
)
_DICE = re.compile(r"\b[0-9]*d(?:[0-9]|f\b)")


def looks_like_words(text: str) -> bool:
    """Whether it may be a word without its quotation marks, as `Mire Rat` and `Half-Orc` may."""
    return bool(_LIKE_WORDS.fullmatch(text)) and not _DICE.search(lower(text))


class Vocabulary:
    """Gives each word a number, when it first meets it."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self.spellings: list[str] = []  # by code, as each was first typed

    def code(self, typed: str) -> int:
        code = self._codes.setdefault(as_word(typed), len(self._codes))
        if code == len(self.spellings):
            self.spellings.append(typed)
        return code
