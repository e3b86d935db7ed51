"""Spellings that are accepted, but probably not what was meant.

Each warning offers the other reading, and a spelling of today's meaning that draws no warning.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from dicesweep.common.errors import Doubt
from dicesweep.common.text import lower
from dicesweep.language import tree
from dicesweep.language.functions import Form
from dicesweep.language.other_tools import spelling
from dicesweep.language.other_tools.dialects import OURS
from dicesweep.language.other_tools.patterns import BRACKETED, TERM, split, unbracketed, unused_name
from dicesweep.language.other_tools.spelling import Handful, NoSpellingError
from dicesweep.language.resolve import shape_of
from dicesweep.language.syntax.refusals import tests_of_each_die, touching_comparisons
from dicesweep.language.values.shapes import Shape

_LONGEST_QUOTED = 60  # of a longer expression, only the part in doubt is shown
_EXACT_WITHIN = (Form.CHANCE, Form.FLOOR, Form.CEIL, Form.ROUND)
_ADDEND = re.compile(rf"(?:{BRACKETED}|[\w.*/% ])+?(?= +(?:if|else|and|or|for|given)\b| *(?:[-+),<>=!]|$))")


class _Misreading(NamedTuple):
    start: int
    end: int
    here: str  # what the text does, to follow its quotation
    other: str  # the other reading's spelling; empty if there is none
    purpose: str  # of the other reading
    same: str  # a quiet spelling of what it does


def doubts_in(expression: tree.Expression, entries: Sequence[tree.Entry] = ()) -> list[Doubt]:
    """`entries` name the rolls that the expression can see."""
    found = sorted(_Reader(expression, entries).misreadings())
    return [Doubt(_worded(expression.text, misreading), expression.line) for misreading in found]


def _worded(text: str, misreading: _Misreading) -> str:
    start, end, here, other, purpose, same = misreading
    before, after = (text[:start].lstrip(), text[end:].rstrip()) if len(text) <= _LONGEST_QUOTED else ("", "")
    offers = [f"`{before}{other}{after}` {purpose}"] if other else []
    offers.append(f"`{before}{same}{after}` to keep this meaning")
    return f"`{before}{text[start:end]}{after}` {here}. Write {', or '.join(offers)}."


class _Reader:
    def __init__(self, expression: tree.Expression, entries: Sequence[tree.Entry]) -> None:
        self.root, self.text, self.entries = expression.root, expression.text, entries
        self.lowered = lower(self.text)
        self.dice_of_each = {node.variable for node in self.root.walk() if isinstance(node, tree.Generator)}
        self.about_each_die = {id(part) for test in tests_of_each_die(self.root) for part in test.walk()}
        calls = (node for node in self.root.walk() if isinstance(node, tree.Call) and node.function in _EXACT_WITHIN)
        self.exact = {id(part) for call in calls for part in call.walk()}  # where / does not round
        sums_and_products = (node for node in self.root.walk() if isinstance(node, tree.Arithmetic))
        self.factors = {id(part) for node in sums_and_products if node.rest[0].symbol == "*" for part in node.operands}
        tests = [node for node in self.root.walk() if isinstance(node, tree.Comparison)]
        self.comparisons = [link.at for test in tests for link in test.rest]

    def misreadings(self) -> Iterator[_Misreading]:
        for dice, link in touching_comparisons(self.root, self.text):
            yield from self.strict_bound(dice, link)
        for node in self.root.walk():
            if isinstance(node, tree.Dice) and not _is_plain(node) and (term := self.term_of(node)):
                yield from self.rolled_sides(node, term)
                yield from self.highlight(node, term)
                yield from self.modifier_order(node, term)
            elif isinstance(node, tree.Arithmetic) and node.rest[0].symbol in "+-":
                yield from self.added_to_itself(node)
            elif isinstance(node, tree.Arithmetic):
                yield from self.signed_remainder(node)
                yield from () if id(node) in self.exact else self.rounded_factor(node)
                yield from () if id(node) in self.exact | self.factors else self.rounded_to_nothing(node)
            elif isinstance(node, tree.Call) and node.function in ("max", "min"):
                yield from () if id(node) in self.about_each_die else self.limited_pool(node)
                yield from self.best_of_itself(node)

    def term_of(self, dice: tree.Dice) -> re.Match[str] | None:
        """The term's parts as text, without any comparison that touches it."""
        end = min((at for at in self.comparisons if at > dice.at and self.is_outside(dice, at)), default=len(self.text))
        return TERM.match(self.lowered, dice.at, end)

    def is_outside(self, dice: tree.Dice, at: int) -> bool:
        return self.text.count("(", dice.at, at) <= self.text.count(")", dice.at, at)

    def shape_of(self, node: tree.Node) -> Shape:
        return shape_of(tree.Expression(node, self.text), self.entries)

    def is_rolled(self, node: tree.Node) -> bool:
        return not isinstance(node, tree.Number) and self.shape_of(node).rolled

    def is_rolled_by_name(self, node: tree.Node) -> bool:
        """Whether writing it twice gives the same result twice."""
        if any(map(_rolls_afresh, node.walk())) or node.free_names() & self.dice_of_each:
            return False
        return self.is_rolled(node)

    def typed(self, term: re.Match[str], part: str) -> str:
        return self.text[slice(*term.span(part))]

    def strict_bound(self, dice: tree.Dice, link: tree.Operation) -> Iterator[_Misreading]:
        if link.symbol in ("<", ">") and self.text[link.at + 1] != " " and not self.is_rolled(link.operand):
            term = self.text[dice.at : link.at]
            bound = _ADDEND.match(self.text, link.at + 1)
            rest = bound[0] if bound else ""
            yield _Misreading(
                dice.at,
                link.at + 1 + len(rest),
                here="leaves out the bound itself",
                other=f"{term} {link.symbol}= {rest}",
                purpose="to include it (as in Roll20)",
                same=f"{term} {link.symbol} {rest}",
            )

    def rolled_sides(self, dice: tree.Dice, term: re.Match[str]) -> Iterator[_Misreading]:
        if not term["sides"].startswith("(") or _adds_zero(dice.sides) or _is_capped(dice.sides):
            return
        if not self.is_rolled(dice.sides):
            return
        count, roll = self.typed(term, "count"), unbracketed(self.typed(term, "sides"))
        repeated = Handful(f"repeat({unbracketed(count) or 1}, {roll})", int(count) if count.isdecimal() else None)
        other = ""
        with suppress(NoSpellingError):
            other = spelling.spell_steps(repeated, OURS.steps(term["modifiers"], term["sides"]))
        is_sum = isinstance(dice.sides, tree.Dice | tree.Name | tree.Call | tree.Arithmetic)
        yield _Misreading(
            *term.span(),
            here=f"rolls {roll} once, for its number of sides",
            other=other,
            purpose="to roll it for each die (as in AnyDice)",
            same=f"{count}d({roll if is_sum else f'({roll})'} + 0){self.typed(term, 'modifiers')}",
        )

    def highlight(self, dice: tree.Dice, term: re.Match[str]) -> Iterator[_Misreading]:
        """Counting successes among one die is rare, but marking its critical hits is common."""
        stands_alone = self.root is dice
        if not (dice.successes and dice.is_one_die) or (stands_alone and dice.successes.symbol != "=="):
            return
        if count := re.compile(rf"cs[<>=]*([-+]?[0-9_]+|{BRACKETED})?").match(term.string, dice.successes.at):
            bare = self.text[term.start() : count.start()] + self.text[count.end() : term.end()]
            bound = count[1] or spelling.highest_face(term["sides"])
            yield _Misreading(
                *term.span(),
                here="counts a success as 1, in place of the die's face",
                other=bare,
                purpose="if cs only marks a critical hit (as in Roll20)",
                same=f"count({bare} {dice.successes.symbol} {bound})",
            )

    def modifier_order(self, dice: tree.Dice, term: re.Match[str]) -> Iterator[_Misreading]:
        triggers = [trigger for trigger in (dice.reroll, dice.explode) if trigger]
        late = [trigger for trigger in triggers if dice.keeps and dice.keeps[0].at < trigger.at]
        if not late:
            return
        count, sides = self.typed(term, "count"), self.typed(term, "sides")
        as_written, other = OURS.steps(term["modifiers"], term["sides"]), ""
        with suppress(NoSpellingError):
            other = spelling.spell_dice(count, sides, as_written)
        as_applied = sorted(as_written, key=lambda step: spelling.STAGES[step.action])
        yield _Misreading(
            *term.span(),
            here=f"{'rerolls' if late[0] is dice.reroll else 'explodes'} before it keeps or drops",
            other=other,
            purpose="to go in the order written (as in Foundry and Avrae)",
            same=spelling.spell_dice(count, sides, as_applied, rerolls_extras=True),
        )

    def added_to_itself(self, total: tree.Arithmetic) -> Iterator[_Misreading]:
        places: dict[tree.Node, list[int]] = {total.first: [total.at]}
        for link in total.rest:
            if link.symbol == "+":
                places.setdefault(link.operand, []).append(link.at + 1)
        for node, starts in places.items():
            if len(starts) < 2 or not self.is_rolled_by_name(node):
                continue
            addends = [addend for start in starts if (addend := _ADDEND.match(self.text, start))]
            if len(addends) < len(starts):
                continue
            roll = addends[0][0].strip()
            between = "".join(self.text[a.end() : b.start() - 1].rstrip() for a, b in pairwise(addends))
            factor = f"({unbracketed(roll)})" if isinstance(node, tree.Arithmetic) else roll
            yield _Misreading(
                self.text.index(roll, starts[0]),
                addends[-1].end(),
                here="adds one roll to itself, as a name is rolled once",
                other=f"repeat({len(starts)}, {unbracketed(roll)}){between}",
                purpose="to roll it afresh each time",
                same=f"{len(starts)} * {factor}{between}",
            )

    def signed_remainder(self, product: tree.Arithmetic) -> Iterator[_Misreading]:
        """`skill% + luck` and `17%-5` look like a percentage and a sum. `x % -3` does not."""
        for link in product.rest:
            sign, end = link.operand.span
            is_signed = link.symbol == "%" and self.text[link.at + 1 :].lstrip().startswith(("+", "-"))
            if is_signed and not re.match(r"% +-\S", self.text[link.at :]):
                divisor, percent = self.text[sign + 1 : end].strip(), len(self.text[: link.at].rstrip())
                yield _Misreading(
                    percent,
                    end,
                    here=f"is what remains after dividing by {self.text[sign]}{divisor}",
                    other=f" {self.text[sign]} {divisor}",
                    purpose="if % is a percent sign",
                    same=f" % ({self.text[sign]}{divisor})",
                )

    def rounded_factor(self, product: tree.Arithmetic) -> Iterator[_Misreading]:
        """`2d6 * (3/2)` and `3/2 * 2d6` both round 3/2 down before they multiply."""
        factors = [tree.Operation("*", product.first), *product.rest]
        if len(factors) > 2 and _is_a_fraction(product.first, product.rest[0]):
            span = (product.first.span[0], product.rest[0].operand.span[1])
            factors[:2] = [tree.Operation("*", tree.Arithmetic(product.first, product.rest[:1], span=span))]
        for factor in factors:
            match factor:
                case tree.Operation("*" | "/", tree.Arithmetic(top, (link,))) if _is_a_fraction(top, link):
                    others = [other for other in factors if other is not factor]
                    if others[0].symbol == "*" and all(other.symbol != "%" for other in others):
                        yield self.fraction_in(product, factor, others)

    def rounded_to_nothing(self, division: tree.Arithmetic) -> Iterator[_Misreading]:
        """A sheet's 1/2 is a half, so `foe.cr <= 1/2` looks like a test against one."""
        match division:
            case tree.Arithmetic(tree.Number(top), (tree.Operation("/", tree.Number(bottom)),)) if 0 < top < bottom:
                here = f"has {top} / {bottom} as 0, since / rounds down between whole numbers"
                yield _Misreading(*division.span, here, f"{top / bottom:.4g}", "for the fraction", "0")

    def fraction_in(self, product: tree.Node, fraction: tree.Operation, others: list[tree.Operation]) -> _Misreading:
        assert isinstance(fraction.operand, tree.Arithmetic)
        top, bottom = map(self.as_a_factor, fraction.operand.operands)
        rest = " ".join(f"{other.symbol} {self.as_a_factor(other.operand)}" for other in others).removeprefix("* ")
        times, divided = (top, bottom) if fraction.symbol == "*" else (bottom, top)
        rounded = int(top) // int(bottom) if (top + bottom).isdecimal() else f"({top} / {bottom} + 0)"
        return _Misreading(
            *product.span,
            here=f"rounds {top} / {bottom} down first",
            other=f"{rest} * {times} / {divided}".replace(" * 1 / ", " / "),
            purpose="to round only the result",
            same=f"{rest} {fraction.symbol} {rounded}",
        )

    def as_a_factor(self, node: tree.Node) -> str:
        text = self.text[slice(*node.span)]
        return f"({text})" if isinstance(node, tree.Linked | tree.Logic | tree.Not | tree.Conditional) else text

    def arguments(self, call: tree.Call) -> tuple[int, list[str]]:
        """Where the call ends, and the text of each argument."""
        typed = re.compile(rf"\w+ *({BRACKETED})").match(self.text, call.at)
        return (typed.end(), split(typed[1][1:-1], ",")) if typed else (call.at, [])

    def best_of_itself(self, call: tree.Call) -> Iterator[_Misreading]:
        end, texts = self.arguments(call)
        if len(texts) > 1 and len(set(call.arguments)) == 1 and self.is_rolled_by_name(call.arguments[0]):
            yield _Misreading(
                call.at,
                end,
                here="compares one roll with itself, as a name is rolled once",
                other=f"{'highest' if call.function == 'max' else 'lowest'}(repeat({len(texts)}, {texts[0]}))",
                purpose="to roll it afresh each time",
                same=texts[0] if isinstance(call.arguments[0], tree.Name) else f"({texts[0]})",
            )

    def limited_pool(self, call: tree.Call) -> Iterator[_Misreading]:
        end, texts = self.arguments(call)
        if len(texts) != 2 or not any(isinstance(argument, tree.Name) for argument in call.arguments):
            return
        rolled = [place for place, argument in enumerate(call.arguments) if self.is_rolled(argument)]
        if len(rolled) != 1 or not isinstance(pool := call.arguments[rolled[0]], tree.Name):
            return
        shape = self.shape_of(pool)
        if shape.pool and shape.several:
            name, limit, x = texts[rolled[0]], texts[1 - rolled[0]], unused_name(self.text)
            yield _Misreading(
                call.at,
                end,
                here=f"limits the total of {name}",
                other=f"each({call.function}({x}, {limit}) for {x} in {name})",
                purpose="to limit each die",
                same=f"{call.function}({name} + 0, {limit})",
            )


def _is_plain(dice: tree.Dice) -> bool:
    return isinstance(dice.sides, tree.Number) and not (dice.reroll or dice.explode or dice.successes)


def _is_a_fraction(top: tree.Node, link: tree.Operation) -> bool:
    """Whether it is a division such as 3/2 or share/100, which nobody writes in order to round it."""
    if link.symbol != "/" or not isinstance(link.operand, tree.Number) or link.operand.value <= 0:
        return False
    if isinstance(top, tree.Number):
        return top.value % link.operand.value != 0
    return link.operand.value == 100


def _is_capped(sides: tree.Node) -> bool:
    """`d(max(1, n))` guards against a die with no sides, so it plainly means a number of sides."""
    is_limit = isinstance(sides, tree.Call) and sides.function in ("min", "max")
    return is_limit and any(isinstance(argument, tree.Number) for argument in sides.children())


def _adds_zero(node: tree.Node) -> bool:
    """`+ 0` is how a rule says that it means a total."""
    return isinstance(node, tree.Arithmetic) and node.rest[-1] == tree.Operation("+", tree.Number(0))


def _rolls_afresh(node: tree.Node) -> bool:
    """Dice do. So may any function, such as `repeat` or one of the user's own, but for these."""
    reading = ("min", "max", "abs", "count", "pool", "highest", "lowest", "nth", "matches", "run")
    return isinstance(node, tree.Dice) or (isinstance(node, tree.Call) and node.function not in reading)
