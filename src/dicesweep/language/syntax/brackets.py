"""Finds a bracket that lacks its partner."""

from typing import NamedTuple

CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Unpaired(NamedTuple):
    at: int  # its column
    problem: str


def unpaired_bracket(text: str, stop: int) -> Unpaired | None:
    """The bracket to blame where reading stopped at column `stop`, if the text has too many of its kind."""
    opened: list[int] = []
    for at, char in enumerate(text[:stop]):
        if char in CLOSERS:
            opened.append(at)
        elif opened and char == CLOSERS[text[opened[-1]]]:
            opened.pop()
    for at in reversed(opened):
        opener, closer = text[at], CLOSERS[text[at]]
        if text.count(opener) > text.count(closer):
            return Unpaired(at, f"this bracket {opener} is never closed. Add the missing {closer}.")
    for opener, closer in CLOSERS.items():
        if text.startswith(closer, stop) and text.count(closer) > text.count(opener):
            return Unpaired(stop, f"this bracket {closer} closes nothing. Remove it, or add the missing {opener}.")
    return None
