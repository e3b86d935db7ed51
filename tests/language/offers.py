"""Reads the spellings that refusals, warnings and the manual offer, and tries them."""

import re
import warnings

from support import ROOT, metric, roll

PAGES = "\n".join(
    (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("questions/other-tools.md", "language.md")
)


def table_rows(heading):
    section = PAGES.split(f"## {heading}\n")[1].split("\n## ")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"(?m)^\|.*", section)[2:]]


def offers(message):
    """Each spelling that a message offers, with the words that follow it."""
    return re.findall(r"(?:[Ww]rite|, or) `([^`]+)` ([^`]*?)(?=, or `|\.(?: |$))", message.splitlines()[0])


def quiet_mean(text, **let):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return metric(roll(text, **let), "x")


def spelling_for(tool, message):
    """What the message offers for a tool's reading, if anything."""
    named = [text for text, words in offers(message) if tool in words or "same roll" in words]
    return named[0] if named and tool in message else None
