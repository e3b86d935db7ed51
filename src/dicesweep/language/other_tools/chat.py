"""What surrounds a roll in a chat box or a program, and changes nothing in it."""

import re

from dicesweep.language.other_tools.anydice import FUNCTIONS

_COMMAND = r"^ *(?:/(?:r|roll|gr|gmr|gmroll|br|broll|blindroll|sr|selfroll|pr|publicroll)|!r|!roll|output) +"
_COMMENT = r'(?<=[\w)\]}!%]) *(?:#|\\|\bnamed +").*'
# A label follows dice or a number. After a bare d or a word, a bracket calls one of AnyDice's functions.
_LABEL = rf"(?:(?<=[0-9)}}!%])|(?<=[0-9][kd][hlf])) *\[(?!{FUNCTIONS})[^\[\]]*\]"
_INLINE_ROLL = r"\[\[([^\[\]]*)\]\]"


def bare_roll(text: str) -> str:
    """The text without a command such as `/r`, labels in [ ], a comment, or the [[ ]] of inline rolls."""
    bare, before = text, ""
    while bare != before:  # an inline roll may hold a command, labels and other inline rolls
        before = bare
        bare = re.sub(_COMMAND, "", bare, flags=re.IGNORECASE)
        bare = re.sub(_LABEL, "", bare, flags=re.IGNORECASE)
        if whole := re.fullmatch(rf" *{_INLINE_ROLL} *", bare):
            bare = re.sub(_COMMAND, "", whole[1], flags=re.IGNORECASE)
        bare = re.sub(_INLINE_ROLL, lambda roll: f"({roll[1].strip()})", bare)
    bare = re.sub(_COMMENT, "", bare, flags=re.IGNORECASE)
    return text if bare == text else bare.strip()
