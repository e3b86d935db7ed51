"""Reads the text of a `round` or a `setup` as lines. The expressions in them are read as any others are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError, Line, ManyErrors, quote
from dicesweep.common.text import lower, plain
from dicesweep.language import tree
from dicesweep.language.rounds.lines import Assignment, ForBlock, IfBlock, Lines, RoundLine, Stop
from dicesweep.language.syntax.parser import check_name, parse, parse_loop
from dicesweep.language.syntax.percent import without_words

_NAME = r"[^\W\d]\w*"
_NOT_IN_DICE = r"(?<![0-9)]r[or])(?<![0-9)]cs)"  # as the = of d6ro=1 is
_SIGN = re.compile(rf"(?<![=!<>]){_NOT_IN_DICE}(?:[-+*/%]|//)?=(?!=)")
_HEAD = re.compile(r"(if|elif|else|for)\b(?! *[-+]?=(?!=))")  # `for` and `elif` are free for a user's own names
_LOOP = re.compile(rf"for +{_NAME} +in\b")
_MOST_NESTED = 20
_OTHER_LANGUAGES = {
    "while": "Rounds repeat by themselves, until a test of `until` holds. Within a round, write "
    "a loop with a test, as in `for i in 1..10 if hp > 0:`.",
    "break": "To end the round, write `stop`. To leave a loop, give it a test: `for m in foes if not done:`.",
    "continue": "To skip a turn of a loop, give the loop a test, as in `for m in foes if m.hp > 0:`.",
    "return": "To end the round, write `stop`.",
    "pass": "Leave it out, with the `if` or `else` above it.",
    "end": "Leave it out: a block ends where its indent does.",
    "otherwise": "Write `else:`.",
    "def": "A definition goes under `define`.",
    "let": "Leave out `let`, as in `roll = d20`.",
    "set": "Leave out `set`, as in `roll = d20`.",
    "repeat": "To do some lines several times, write `for i in 1..3:` above them.",
}


class _TypedLine(NamedTuple):
    indent: int
    text: str  # with no indent and no comment
    line: Line | None

    def error(self, problem: str, at: int = 0) -> ConfigError:
        return ConfigError(tree.point_at(self.text, at, problem), self.line)


def parse_lines(text: str, first: Line | None, is_a_block: bool) -> Lines:
    """`first` is where the text begins. Only in a block does each of its lines have a line of the file to itself."""
    typed = list(_joined(_without_comments(text, first, is_a_block)))
    if not typed:
        raise ConfigError("this is empty. Give it some lines, or leave it out.", first)
    if len(typed) > limits.LINES:
        raise ConfigError(f"{len(typed):,} lines are past the limit of {limits.LINES:,}.", first)
    parser = _LineParser(typed[::-1])
    lines = parser.block(min(line.indent for line in typed), depth=0)
    if parser.errors:
        raise ManyErrors(parser.errors)
    return lines


def _without_comments(text: str, first: Line | None, is_a_block: bool) -> Iterator[_TypedLine]:
    for offset, whole in enumerate(text.split("\n")):
        line = first._replace(number=first.number + offset) if first and is_a_block else first
        before_comment = without_words(whole).partition("#")[0]  # a # in quotation marks begins none
        code = whole[: len(before_comment)].rstrip()
        indent = len(code) - len(code.lstrip())
        if "\t" in code[:indent]:
            raise ConfigError("this line is indented with a tab. Use spaces, as many as its neighbours have.", line)
        if code:
            yield _TypedLine(indent, plain(code[indent:]), line)


def _open_brackets(text: str) -> int:
    bare = without_words(text)
    return sum(map(bare.count, "({")) - sum(map(bare.count, ")}"))


def _joined(typed: Iterator[_TypedLine]) -> Iterator[_TypedLine]:
    """A long line may go on below, within its brackets."""
    unfinished: _TypedLine | None = None
    for line in typed:
        starts_anew = _SIGN.search(_outside_brackets(line.text)) or line.text == "stop" or line.text.startswith("else:")
        if unfinished and not starts_anew:
            line = unfinished._replace(text=f"{unfinished.text} {line.text}")
        elif unfinished:
            yield unfinished
        unfinished = line if _open_brackets(line.text) > 0 and not line.text.endswith(":") else None
        if not unfinished:
            yield line
    if unfinished:
        yield unfinished


def _outside_brackets(text: str) -> str:
    """The text with all that is within brackets or quotation marks blanked out, column for column."""
    depth, chars = 0, []
    for char in without_words(text):
        depth = max(0, depth + (char in "({") - (char in ")}"))
        chars.append("_" if depth else char)
    return "".join(chars)


@dataclass
class _LineParser:
    waiting: list[_TypedLine]  # the next line is the last
    errors: list[ConfigError] = field(default_factory=list)

    def block(self, indent: int, depth: int) -> Lines:
        """The lines at this indent, each with those below it. A faulty one is noted, and left out."""
        lines: list[RoundLine] = []
        while self.waiting and self.waiting[-1].indent >= indent:
            typed = self.waiting.pop()
            try:
                if typed.indent > indent:
                    raise typed.error(_wrong_indent(lines))
                lines.append(self._line(typed, depth))
            except ConfigError as error:
                self.errors.append(error)
                self._skip_below(typed)
        return tuple(lines)

    def _skip_below(self, faulty: _TypedLine) -> None:
        """So that one slip gives one message."""
        while self.waiting and (self.waiting[-1].indent > faulty.indent or self._goes_on(faulty)):
            self.waiting.pop()

    def _goes_on(self, typed: _TypedLine) -> bool:
        """Whether the next line is an `elif` or an `else` of this one."""
        head = _HEAD.match(lower(self.waiting[-1].text)) if self.waiting else None
        return bool(head and head[1] in ("elif", "else") and self.waiting[-1].indent == typed.indent)

    def _line(self, typed: _TypedLine, depth: int) -> RoundLine:
        if not (head := _HEAD.match(lower(typed.text))):
            return _simple_line(typed)
        if head[1] in ("elif", "else"):
            raise typed.error(f"this `{head[1]}` has no `if`. It must stand right below one, with the same indent.")
        if head[1] == "if":
            return self._if(typed, depth)
        if not _LOOP.match(lower(typed.text)):
            raise typed.error("a loop is written like this: `for m in party:`, `for x in hand:` or `for i in 1..n:`.")
        text, rest = _split_at_colon(typed)
        if re.search(r"\bin +range *\(", lower(text)):
            raise typed.error(
                "a range is written with its two ends, as in `for i in 1..3:`.", lower(text).index("range")
            )
        if comma := re.search(r"in +\w+ *(,| and )", lower(_outside_brackets(text))):
            raise typed.error("teams are joined with a plus, as in `for m in party + foes:`.", comma.start(1))
        _refuse_one_equals(text, typed)
        loop = parse_loop(text, typed.line)
        return ForBlock(loop, self._body(typed, rest, depth))

    def _if(self, typed: _TypedLine, depth: int) -> IfBlock:
        text, rest = _split_at_colon(typed)
        test = text[len("if" if lower(text).startswith("if") else "elif") :].strip()
        block = IfBlock(_expression(test, typed), self._body(typed, rest, depth))
        return replace(block, no=self._else(self.waiting.pop(), depth)) if self._goes_on(typed) else block

    def _else(self, typed: _TypedLine, depth: int) -> Lines:
        if lower(typed.text).startswith("elif"):
            return (self._if(typed, depth),)
        if re.match(r"else +if\b", lower(typed.text)):
            raise typed.error("write `elif` for this.")
        text, rest = _split_at_colon(typed)
        if lower(text) != "else":
            raise typed.error("`else` takes no test. Write `else:`, or `elif` and the test.", len("else "))
        return self._body(typed, rest, depth)

    def _body(self, head: _TypedLine, rest: str, depth: int) -> Lines:
        if depth == _MOST_NESTED:
            raise head.error(f"this is nested past the limit of {_MOST_NESTED} levels.")
        below = self.waiting[-1] if self.waiting and self.waiting[-1].indent > head.indent else None
        if rest and below:
            raise below.error("the line above has a line after its colon already. Move that down, above this one.")
        if rest and _HEAD.match(lower(rest)):
            raise head.error(
                "after a colon, only a simple line may follow. Move this down, and indent it.",
                len(head.text) - len(rest),
            )
        if rest:
            return (_simple_line(head._replace(text=rest)),)
        if not below:
            after = self.waiting[-1] if self.waiting and self.waiting[-1].indent == head.indent else head
            raise after.error(f"the lines that belong to `{head.text}` must be indented further than it is.")
        return self.block(below.indent, depth + 1)


def _wrong_indent(above: list[RoundLine]) -> str:
    if above and isinstance(above[-1], IfBlock | ForBlock):
        return "this indent lines up with no line above. Indent it as the lines of its block are."
    return "this is indented further than its neighbours, with no `if` or `for` above it. Line it up with them."


def _split_at_colon(typed: _TypedLine) -> tuple[str, str]:
    """The head of a block, and any line that follows its colon."""
    if (colon := _outside_brackets(typed.text).find(":")) >= 0:
        return typed.text[:colon].rstrip(), typed.text[colon + 1 :].strip()
    if _open_brackets(typed.text) > 0:
        raise typed.error("a bracket is never closed. Add the missing one.", len(typed.text.rstrip(":")))
    if then := re.search(r" +(then|do)\b", lower(_outside_brackets(typed.text))):
        raise typed.error(f"write a colon in place of `{then[1]}`.", then.start(1))
    raise typed.error(f"this line needs a colon at its end: `{typed.text}:`.", len(typed.text))


def _refuse_one_equals(text: str, typed: _TypedLine) -> None:
    if sign := re.search(rf"(?<![=!<>]){_NOT_IN_DICE}=(?![=<>])", lower(without_words(text))):
        fixed = f"{text[: sign.start()]}=={text[sign.end() :]}"
        raise typed.error(f"one = sets a name. To compare, write `{fixed}`.", typed.text.rindex(text) + sign.start())


def _expression(text: str, typed: _TypedLine) -> tree.Expression:
    if not text:
        raise typed.error("this line stops too soon.", len(typed.text))
    if (semicolon := _outside_brackets(text).find(";")) >= 0:
        raise typed.error("each step has a line of its own, with no semicolon.", typed.text.rindex(text) + semicolon)
    if words := re.search(r"\w +is +(not +)?(nobody|none)\b", lower(without_words(text))):
        problem = "nobody counts as no. Write `if target:` for somebody, or `if not target:` for nobody."
        raise typed.error(problem, typed.text.rindex(text) + words.start())
    _refuse_one_equals(text, typed)
    return parse(text, typed.line)


def _simple_line(typed: _TypedLine) -> Assignment | Stop:
    text, first_word = typed.text, re.split(r"\W", lower(typed.text))[0]
    if lower(text) == "stop":
        return Stop(typed.line)
    sign = _SIGN.search(_outside_brackets(text))
    target = text[: sign.start()].strip() if sign else ""
    if first_word in _OTHER_LANGUAGES and (not sign or " " in target):
        raise typed.error(f"{quote(first_word)} is no line of a round. {_OTHER_LANGUAGES[first_word]}")
    if not sign:
        raise typed.error(_why_no_line(text))
    value = text[sign.end() :].strip()
    if sign[0] not in ("=", "+=", "-="):
        whole = f"{target} = {target} {sign[0][0]} {f'({value})' if ' ' in value else value}"
        raise typed.error(f"there are only =, += and -=. Write `{whole}`.", sign.start())
    return Assignment(_target(target, typed), sign[0], _expression(value, typed))


def _why_no_line(text: str) -> str:
    if typed := re.fullmatch(r"([\w.]+) *(==|:) *(.+)", text):
        return f"to set {typed[1]}, write `{typed[1]} = {typed[3]}`."
    if typed := re.fullmatch(r"([\w.]+) *([-+])(?:\2| *(.+))", text):
        return f"this changes nothing. To change {typed[1]}, write `{typed[1]} {typed[2]}= {typed[3] or 1}`."
    if text.startswith("- "):
        return "a round's lines take no dash before them."
    if text.endswith(":"):
        return "only `if`, `elif`, `else` and `for` begin a block."
    return f"this line sets nothing. Give the result a name, as in `result = {text}`."


def _target(text: str, typed: _TypedLine) -> tree.Expression:
    try:
        if "." not in text and "," not in text:
            check_name(text)
    except ConfigError as error:
        raise typed.error(error.message) from None
    if "," in _outside_brackets(text) or not isinstance(
        (target := parse(text, typed.line)).root, tree.Name | tree.Dotted
    ):
        raise typed.error("a line sets one name, or one field of a member, as in `hp = 3` or `target.hp -= 3`.")
    return target
