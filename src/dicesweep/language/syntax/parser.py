"""Text to expression, or to a message that points at the column."""

import re
from functools import lru_cache

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, quote
from dicesweep.common.text import lower, plain
from dicesweep.language import tree
from dicesweep.language.syntax.grammar import build_formula, build_tree
from dicesweep.language.syntax.hints import explain
from dicesweep.language.syntax.refusals import RefusalError

_KEYWORDS = ("if", "else", "and", "or", "not")
_NAME = re.compile(r"[^\W\d]\w*")


def _tidy(text: str, root: tree.Node) -> str:
    """The text as tables show it: `2D6KH1` is 2d6kh1 and `4df` is 4dF. Names and words keep their case."""
    lowered = lower(text)
    chars = list(lowered)
    for node in root.walk():
        if isinstance(node, tree.Dice) and lowered.startswith("df", node.sides.at - 1):
            chars[node.sides.at] = "F"
        if isinstance(node, tree.Name | tree.Word):
            chars[slice(*node.span)] = text[slice(*node.span)]
    return "".join(tree.PLAIN_SYMBOLS.get(char, char) for char in chars)


@lru_cache(maxsize=4096)
def parse(typed: str, line: Line | None = None) -> tree.Expression:
    """The expression that `typed` spells, or a ConfigError that points at the column."""
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise ConfigError(f"an expression is limited to {limits.EXPRESSION_LENGTH:,} characters.", line)
    text = plain(typed)
    try:
        root = build_tree(lower(text))
    except RefusalError as refusal:
        raise ConfigError(explain(text, refusal), line) from None
    tidy = _tidy(text, root)
    # ≥ and its kin widen when tidied, so read the tidy text again to keep the columns true.
    return tree.Expression(root, tidy, line) if len(tidy) == len(text) else parse(tidy, line)


def parse_loop(typed: str, line: Line | None) -> tree.Expression:
    """The same for the head of a loop, such as `for m in party if m.hp > 0`."""
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise ConfigError(f"a line is limited to {limits.EXPRESSION_LENGTH:,} characters.", line)
    text = plain(typed)
    try:
        return tree.Expression(build_tree(lower(text), "loop"), text, line)
    except RefusalError as refusal:
        raise ConfigError(tree.point_at(text, refusal.at, refusal.problem), line) from None


def parse_formula(typed: str, line: Line | None) -> tree.Expression:
    """The same for a formula of `derive`, `find` or `expect`, which is worked out from results and not rolled."""
    if len(typed) > limits.EXPRESSION_LENGTH:
        raise ConfigError(f"a formula is limited to {limits.EXPRESSION_LENGTH:,} characters.", line)
    text = plain(typed).strip()
    try:
        return tree.Expression(build_formula(lower(text)), text, line)
    except RefusalError as refusal:
        raise ConfigError(tree.point_at(text, refusal.at, refusal.problem), line) from None


def check_name(name: str) -> None:
    """Refuse a name that an expression could not refer to."""
    if lower(name) in _KEYWORDS:
        raise ConfigError(f"{quote(name)} is a keyword of dice expressions. Choose another name.")
    if not _NAME.fullmatch(name):
        joined = "_".join(name.replace("-", " ").split())
        fix = f"Write {joined}." if _NAME.fullmatch(joined) else "Use letters, digits and _, and start with a letter."
        raise ConfigError(f"{quote(name)} cannot be a name. {fix}")
    if lower(name).startswith("d") and not _reads_as_a_name(name):
        raise ConfigError(f"{quote(name)} reads as dice. Choose another name, such as {name}_roll.")


def _reads_as_a_name(word: str) -> bool:
    try:
        return isinstance(parse(word).root, tree.Name)
    except ConfigError:
        return False
