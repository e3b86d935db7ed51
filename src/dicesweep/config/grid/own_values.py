"""Reads a value that a user's own rules are given, on an axis or as a constant: a number, dice, a word or a row."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import keyword, lower, plain, read_decimal, read_division
from dicesweep.config.source.document import line_of
from dicesweep.language import tree
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.language.syntax.parser import parse
from dicesweep.language.values.words import looks_like_words
from dicesweep.models.kinds import DiceText, Typed, scalar


@dataclass(frozen=True)
class OwnValue(DiceText):
    names: Collection[str] = ()  # the study's axes and constants: a bare value that is one of these is no word

    def read(self, typed: Typed) -> tree.Expression:
        text = plain(scalar(typed)).strip()
        if number := read_decimal(text):
            return tree.quantity(*number, typed=text)
        if self.is_word(text):
            return tree.word(text, line_of(typed))
        value = super().read(typed)
        return tree.word(text[1:-1], value.line) if isinstance(value.root, tree.Word) else value

    def read_constant(self, typed: Typed) -> tree.Expression:
        """Here `1/3` is a third. On an axis it is 0, as it is in a rule."""
        third = read_division(scalar(typed))
        value = tree.quantity(*third, typed=scalar(typed).strip()) if third else self.read(typed)
        return replace(value, line=line_of(typed))

    def is_word(self, text: str) -> bool:
        """`Half-Orc` is one, and `level-1` is none where there is an axis of levels."""
        if not looks_like_words(text) or keyword(text) in TRUTHS:
            return False
        if not any(token in self.names for token in re.findall(r"\w+", lower(text))):
            return True
        try:
            parse(text)
        except ConfigError:
            return True
        return False


def all_words_if_any(values: Sequence[tree.Expression]) -> Sequence[tree.Expression]:
    """Beside `Rogue` on an axis, `No` and `1` are words too. Dice are refused there, as one of them is a slip."""
    words = [value for value in values if isinstance(value.root, tree.Word)]
    if not words:
        return values
    if dice := next((value for value in values if tree.Dice in value.node_types), None):
        problem = f"{quote(str(words[0]))} is a word, and `{dice}` is dice. An axis holds one kind or the other."
        raise ConfigError(f"{problem} To name a value, give it a label, as in {{sword: {dice}}}.", words[0].line)
    return [value if isinstance(value.root, tree.Word) else tree.word(str(value), value.line) for value in values]
