"""Keeps a user's text as text, in CommonMark and on GitHub."""

import re

_MARKUP = re.compile(
    r"""[\\`*\[\]|~&#$]                 # signs that are markup wherever they stand
      | <(?![\s=]) | ^>                 # a tag, or a quotation
      | (?<![^\W_])_ | _(?![^\W_])      # an underscore, unless it is inside a word
      | :(?=\S) | (?<=www)\. | @        # what GitHub would make a link, an emoji or a mention of
      | ^[-+=] | (?<=\d)[.)](?=\s|$)    # what would start a list
    """,
    re.VERBOSE | re.IGNORECASE,
)


def escaped(text: str) -> str:
    """Gives a text on one line, with a backslash before each sign that Markdown would act on."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable.split()))
