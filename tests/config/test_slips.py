"""Each slip of YAML, made at each line of some examples, is told at that line, in plain words."""

import os
import re
import shutil

import pytest

from dicesweep import ConfigError
from dicesweep.config.load import load_config
from support import ROOT

EXAMPLES = ROOT / "config" / "examples"
# DICESWEEP_EVERY_EXAMPLE=1 tries them all, which takes minutes.
NAMES = [path.stem for path in sorted(EXAMPLES.glob("*.yaml"))]
TRIED = NAMES if os.environ.get("DICESWEEP_EVERY_EXAMPLE") else ["opening-hand", "death-save-house-rules"]
JARGON = re.compile(r"block|mapping|token|scalar|flow|stream|<\w+")

# Each has a pattern, what replaces it, and words that the message must hold.
SLIPS = {
    "no space after the colon": (r"^( *(?:- )?\w+): +(?=[^ #])", r"\1:", "space is missing after the colon"),
    "no colon": (r"^( *\w+):", r"\1", "no colon"),
    "an equals sign": (r"^( *\w+): (?=\w)", r"\1 = ", "no colon"),
    "one space more": (r"^(?= *[\w-])", " ", "too far. Remove 1 space "),
    "two spaces more": (r"^(?= *[\w-])", "  ", "too far. Remove 2 spaces"),
    "one space fewer": (r"^ (?= *[\w-])", "", "not indented enough. Add 1 space "),
    "two spaces fewer": (r"^  (?= *[\w-])", "", "not indented enough. Add 2 spaces"),
    "a tab": (r"^  (?= *\w)", "\t", "tab"),
    "no closing brace": (r"^([^#]*: \{[^#]*)\}", r"\1", "Add the missing }"),
    "no closing bracket": (r"^([^#]*: \[[^#]*)\]", r"\1", "Add the missing ]"),
    "a brace too many": (r"^([^#]*: \{[^#]*)\}", r"\1}}", "closes nothing"),
    "an open quote": (r"^( *\w+: )(?=\w[^\"]*$)", r'\1"', 'Add the missing "'),
    "a colon in text": (r"^( *(?:title|notes): )(?=\w)", r"\1Part 2: ", "second colon"),
    "no closing round bracket": (r"^( *\w+(?<!title)(?<!notes): \w[^#]*)\)", r"\1", "( is never closed"),
}


def told(folder, text):
    """The message for a config, or None if it is sound."""
    (folder / "my.yaml").write_text(text, encoding="utf-8")
    try:
        load_config(folder / "my.yaml")
    except ConfigError as error:
        return str(error).replace(f"{folder}{os.sep}", "")
    return None


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_told_at_its_own_line(tmp_path, slip):
    pattern, replacement, words = SLIPS[slip]
    for sheet in EXAMPLES.glob("*.csv"):
        shutil.copy(sheet, tmp_path)
    wrong, refused = [], 0
    for name in TRIED:
        lines = (EXAMPLES / f"{name}.yaml").read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            slipped = re.sub(pattern, replacement, line, count=1)
            text = "\n".join([*lines[: number - 1], slipped, *lines[number:]])
            if slipped == line or not (message := told(tmp_path, text)):  # some indents are only untidy
                continue
            refused += 1
            first = message.partition("\n")[0]
            quotes = "round" in slip or (f"{number} | " in message and message.count(" | ") == 2)
            if not (first.startswith(f"my.yaml:{number}: ") and words in first and quotes) or JARGON.search(first[:60]):
                wrong.append(f"{name}:{number}: {slipped}\n{message}")
    assert refused
    assert not wrong, "\n".join(wrong)


def test_the_line_is_quoted_with_the_one_before(tmp_path):
    assert told(tmp_path, "model: single_roll\ngrid:\n  dice: d6\n  pool_size:2..12\n  n: 1\n") == (
        "my.yaml:4: a space is missing after the colon. Write `pool_size: 2..12`.\n"
        "      3 |   dice: d6\n"
        "      4 |   pool_size:2..12"
    )


SOUND = """\
model: single_roll
notes: |
  First: this, with a [ and a "
    and then: that
let:
  x: d6 +
    d8
  y:
    d4
baseline: {
  n: 1,
}
measure: {z: x}
decks:
  cards:
  - 1..13:4
"""


@pytest.mark.parametrize(
    ("rest", "line", "words"),
    [
        ("title: Bob's: best", 1, '`title: "Bob\'s: best"`'),
        ("title: 'Bob's best'", 1, '`title: "Bob\'s best"`'),
        ('title: "Big" guns', 1, "`title: '\"Big\" guns'`"),
        ("title: [draft] guns", 1, "put it in quotes"),
        ("title: @home", 1, "cannot start with @"),
        ("title: *new*", 1, "in quotes"),
        ("title:\tGuns", 1, "tab"),
        ('title: "C:\\games"', 1, "backslash"),
        ("title: a\x07b", 1, "control character"),
        ("// a comment\ntitle: x", 1, "start it with #"),
        ("grid: {n: 1 m: 2}", 1, "comma between entries"),
        ("grid: {n: [1, 2}\ntitle: x", 1, "Add the missing ]"),
        ("grid: {n: 1,\n  m: [1, 2,\n  k: 3}\ntitle: x", 2, "Add the missing ]"),
        ('grid: {n: "1, m: 2}\ntitle: "x"', 1, 'Add the missing "'),
        ("title: >\n    one\n  two\n  three", 2, "too far. Line it up with line 19."),
        ("title: >\n    one\n  two\n    three", 3, "not indented enough. Line it up with line 18."),
        ("title: >\n  one\ntwo and\n  three", 3, "To go on with `title`"),
        ("grid:\n  n: 1\n    m: >\n    d6 +\n    d8", 3, "too far"),
        ("grid:{n: 1}", 1, "`grid: {n: 1}`"),
        ("grid:\n  -n: 1\n   m: 2", 2, "after the dash"),
        ("grid:\n  - n: 1\n  m: 2", 3, "Add 2 spaces"),
        ("title: x\n  grid:\n    n: 1\n    k: 1", 2, "Remove 2 spaces from its start, to put it at the top level. Do"),
        ("grid:\n  n: 1\n  derive:\n    a: z + 1\n    b: z + 2", 3, "Do the same down to line 21."),
        ("grid: {n: [(d6 + 1, d8]}", 1, "( in '(d6 + 1' is never closed"),
        ("grid: {n: [max(d6, d8)]}", 1, "at the comma"),
        ("derive: {m: max(d6, d8}", 1, "never closed"),
    ],
)
def test_a_slip_is_found_below_yaml_that_only_looks_odd(tmp_path, rest, line, words):
    first = told(tmp_path, SOUND + rest).partition("\n")[0]
    assert first.startswith(f"my.yaml:{SOUND.count(chr(10)) + line}: ")
    assert words in first


def test_a_misspelt_key_is_not_taken_for_a_wrong_indent(tmp_path):
    assert "Did you mean 'trials'?" in told(tmp_path, "model: single_roll\ngrid:\n  dice: d6\ntrails: 5")
