"""Keeps a user's text as text, in CommonMark and on GitHub."""

import re
from collections.abc import Sequence

_MARKUP = re.compile(
    r"""[\\`*\[\]|~&#$]                 # signs that are markup wherever they stand
      | <(?![\s=]) | ^>                 # a tag, or a quotation
      | (?<![^\W_])_ | _(?![^\W_])      # an underscore, unless it is inside a word
      | :(?=\S) | (?<=www)\. | @        # what GitHub would make a link, an emoji or a mention of
      | ^[-+=]                          # what would start a list
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")  # which would start a list too


def escaped(text: str) -> str:
    """Gives a text on one line, with a backslash before each sign that Markdown would act on."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(printable.split())))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], labels: int) -> str:
    """Gives a table whose columns line up even as plain text. All but the first `labels` of them hold numbers."""
    texts = [list(map(escaped, row)) for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*texts, strict=True)]
    texts.insert(1, ["-" * (width - 1) + ("-" if place < labels else ":") for place, width in enumerate(widths)])
    layout = " | ".join(f"{{:{'<' if place < labels else '>'}{width}}}" for place, width in enumerate(widths))
    return "\n".join(f"| {layout.format(*row)} |" for row in texts)
