"""Words a refusal, with the spellings that may have been meant. Only spellings that parse are offered."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from dicesweep.common.text import lower
from dicesweep.common.writing import listed
from dicesweep.language import tree
from dicesweep.language.other_tools import anydice, dialects
from dicesweep.language.other_tools.chat import bare_roll
from dicesweep.language.other_tools.patterns import TERM
from dicesweep.language.other_tools.spelling import NoSpellingError, Treatment, leaves_no_dice
from dicesweep.language.syntax.grammar import build_tree
from dicesweep.language.syntax.refusals import Fix, NonsenseError, RefusalError

_LONGEST_OFFER = 300
_TOOLS: dict[str, Callable[[str], str]] = {
    **{dialect.name: dialect.translate for dialect in (dialects.ROLL20, dialects.FOUNDRY, dialects.AVRAE)},
    "AnyDice": anydice.translate,
}


@dataclass
class _Offer:
    spelling: str
    purpose: str = ""
    tools: list[str] = field(default_factory=list)  # those in which the refused text means this

    def __str__(self) -> str:
        if not self.tools:
            return f"`{self.spelling}` {self.purpose}"
        if not self.purpose:
            return f"`{self.spelling}` for what it means in {listed(self.tools)}"
        return f"`{self.spelling}` {self.purpose} (as in {listed(self.tools)})"


def explain(text: str, refusal: RefusalError) -> str:
    """The whole message for a refused text, with a caret under the column."""
    if (bare := bare_roll(text)) != text:
        if problem := _refusal_of(lower(bare)):
            return explain(bare, problem)
        advice = f"a rule is just the roll, with no command, label or comment. Write `{bare}`."
        return tree.point_at(text, refusal.at, advice)
    lowered = lower(text)
    return tree.point_at(text, refusal.at, _advice(lowered, refusal) or _for_one_term(lowered, refusal))


def _refusal_of(text: str) -> RefusalError | None:
    try:
        build_tree(text)
    except RefusalError as refusal:
        return refusal
    return None


def _for_one_term(text: str, refusal: RefusalError) -> str:
    """Where the whole cannot be respelt, perhaps as it has a second fault, the term at fault still can."""
    term = next((term[0] for term in TERM.finditer(text) if term.start() <= refusal.at <= term.end()), text)
    own = _refusal_of(term) if term != text else None
    return (own and _advice(term, own, f"For {term}, write")) or refusal.problem


def _advice(text: str, refusal: RefusalError, write: str = "Write") -> str:
    if len(text) > _LONGEST_OFFER:
        return ""
    offers = {
        build_tree(fixed): _Offer(fixed.strip(), fix.purpose) for fix in refusal.fixes if (fixed := _fixed(text, fix))
    }
    translations, unmatched = _translations(text.strip())
    for tool, spelling in translations.items():
        offers.setdefault(build_tree(spelling), _Offer(spelling)).tools.append(tool)
    tools = [*translations, *unmatched]
    if not offers and not tools:
        return ""
    sentences = [refusal.problem]
    if tools and isinstance(refusal, NonsenseError):
        sentences = [f"this is the notation of {listed(tools)}."]
        offers = {meaning: offer for meaning, offer in offers.items() if offer.tools}
    if isinstance(refusal, NonsenseError) and translations and len(offers) == 1 and not unmatched:
        sentences.append(f"{write} `{translations[tools[0]]}` for the same roll.")
    elif offers:
        sentences.append(f"{write} {', or '.join(map(str, offers.values()))}.")
    if unmatched:
        sentences.append(f"There is no short spelling here for what it means in {listed(unmatched)}.")
    if translations and "/" in text:
        sentences.append("Here / always rounds down.")
    if "AnyDice" in translations and "explode" in text:
        sentences.append("AnyDice stops after two extra rolls, unless told otherwise; here there is no limit.")
    return " ".join(sentences)


def _fixed(text: str, fix: Fix) -> str | None:
    """The text with the fix made wherever it is called for, if it then parses and still has dice to roll."""
    while match := re.compile(fix.pattern).match(text, fix.at):
        mended = match.expand(fix.replacement) if isinstance(fix.replacement, str) else fix.replacement(match)
        fixed = text[: fix.at] + mended + text[match.end() :]
        if not (refusal := _refusal_of(fixed)):
            return None if _drops_every_die(fixed) else fixed
        again = [other for other in refusal.fixes if other.purpose == fix.purpose and other.at > fix.at]
        if not again or len(fixed) > _LONGEST_OFFER:
            break
        text, fix = fixed, again[0]
    return None


def _drops_every_die(text: str) -> bool:
    """Whether some dice in the text are sure to be all dropped, as in `4d6dl2dl2`. Nobody means a roll that is 0."""

    def written(amount: tree.Node) -> str:
        return str(amount.value) if isinstance(amount, tree.Number) else ""

    return any(
        leaves_no_dice(written(dice.count), [Treatment(keep.kind, amount=written(keep.count)) for keep in dice.keeps])
        for dice in build_tree(text).walk()
        if isinstance(dice, tree.Dice) and dice.keeps
    )


def _translations(text: str) -> tuple[dict[str, str], list[str]]:
    """Our spelling of what the text means in each tool that reads it, and the tools for which we have none."""
    translations, unmatched = {}, []
    for tool, translate in _TOOLS.items():
        try:
            if not _refusal_of(spelling := translate(text)):
                translations[tool] = spelling
        except NoSpellingError:
            unmatched.append(tool)
        except dialects.OtherNotationError:
            continue
    return translations, unmatched
