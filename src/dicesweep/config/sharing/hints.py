"""Offers shared names in the messages about unknown ones. A study's reader never sees those that it did not reach."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from dicesweep.common.errors import UNKNOWN, quote
from dicesweep.config.sharing.entries import SharedEntry, name_in

_SECTIONS_BY_KIND = {
    "name": ("constants", "decks", "sheets"),
    "function": ("define", "sheets"),
    "deck": ("decks",),
    "sheet": ("sheets",),
    "parameter": ("constants",),
}


def with_shared_offer(message: str, shared: Sequence[SharedEntry]) -> str:
    """The message, offering the shared name that is closest to an unknown one, if any is close."""

    def offering(said: re.Match[str]) -> str:
        typed, sections = said["name"].lower(), _SECTIONS_BY_KIND.get(said["what"], ())
        if said["what"] == "name" and typed in (name_in(e.heading) for e in shared if e.section == "define"):
            return f"{quote(typed)} is a definition. Call it with brackets: {typed}(...)."
        names = [name_in(entry.heading) for entry in shared if entry.section in sections]
        offered = re.findall(r"Did you mean '(\w+)'", said[0])
        nearest = get_close_matches(typed, [*offered, *names], n=1, cutoff=0.7)
        if typed in names or not nearest:
            return said[0]
        return f"{said[0].removesuffix(said['offer'] or '')} Did you mean {quote(nearest[0])}?"

    return UNKNOWN.sub(offering, message, count=1) if shared else message
