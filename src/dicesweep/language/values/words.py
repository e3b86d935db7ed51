"""Words, such as "Rogue". A resolved rule holds each as a whole number: its place in the study's vocabulary."""

from dicesweep.common.text import as_word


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
