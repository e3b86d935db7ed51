"""The notations of Roll20, Foundry and Avrae, which look alike and differ in what their modifiers mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dicesweep.language.other_tools import patterns, spelling
from dicesweep.language.other_tools.patterns import BRACKETED, MODIFIERS, TERM, TypedModifier
from dicesweep.language.other_tools.spelling import KEEPS, Handful, NoSpellingError, Treatment

_COSMETIC = "cosmetic"  # it colours or sorts the dice
_EXPLOSIONS = ("!", "!!", "penetrate", "explode once")
_SCORINGS = ("count", "deduct", "subtract", "even", "odd", "margin")  # they say what a die is worth, and leave its face
_NEEDING_A_NUMBER = ("at least", "at most", "margin", "without", "deduct", "subtract")
_MOST_FACES_LISTED = 20
_BRACES = re.compile(rf"(?<![\w@?%])\{{(?P<items>[^{{}}]+)\}}{MODIFIERS}")
_SET = re.compile(rf"(?<![\w)])(?=\((?:[^(),]|{BRACKETED})*,)(?P<items>{BRACKETED}){MODIFIERS}")
_ROUNDED = re.compile(rf"\b(floor|ceil|round)({BRACKETED})")


class OtherNotationError(Exception):
    """The text is not in this tool's notation."""


@dataclass(frozen=True)
class Dialect:
    name: str
    actions: Mapping[str, str]  # by the modifier's name
    functions: tuple[str, ...] = ()
    group: re.Pattern[str] = _BRACES  # several rolls that share their modifiers
    includes_bounds: bool = False  # > means "or more"
    keeps_written_order: bool = True
    merges_neighbours: bool = False  # ro1ro2 is one reroll, of 1s and 2s, and kh1kl1 keeps two dice
    deducts_alone: bool = True  # failures can be counted where no successes are
    groups_single_dice: bool = False  # {4d6+3d8} is seven dice
    shorthands: tuple[tuple[str, str], ...] = ()  # patterns, and what they stand for
    unmatched: str = "(?!)"  # a pattern for the modifiers that we have nothing like

    def translate(self, text: str) -> str:
        """Raises OtherNotationError or NoSpellingError."""
        if set(re.findall(r"\b[a-z]{3,}(?=\()|\b(?:if|and|or|not)\b", text)) - set(self.functions):
            raise OtherNotationError
        if re.search(self.unmatched, text):
            raise NoSpellingError
        for shorthand, meaning in self.shorthands:
            text = re.sub(shorthand, meaning, text)
        text = self._terms(text)
        for pattern, rewrite in ((self.group, self._group), (_ROUNDED, _rounded)):
            while (rewritten := pattern.sub(rewrite, text)) != text:
                text = rewritten
        return patterns.unbracketed(text)

    def _terms(self, text: str) -> str:
        return TERM.sub(self.spell_term, text)

    def spell_term(self, term: re.Match[str]) -> str:
        count, sides = self._terms(term["count"]), self._terms(term["sides"])
        steps = self.steps(term["modifiers"], sides)
        if spelling.leaves_no_dice(count or "1", steps):
            raise OtherNotationError  # 3d6d6 is not meant to drop six dice
        rerolls = [step for step in steps if step.action in ("ro", "rr")]
        if len(rerolls) > 1 and not self.keeps_written_order:
            sides, steps = _faces_left(sides, rerolls), [step for step in steps if step not in rerolls]
        return spelling.spell_dice(count, sides, steps, rerolls_extras=not self.keeps_written_order)

    def steps(self, modifiers: str, sides: str) -> list[Treatment]:
        """What the modifiers do, in the order in which they do it."""
        steps = [self._step(modifier, sides) for modifier in patterns.modifiers_in(modifiers)]
        steps = [step for step in steps if step.action != _COSMETIC]
        self._check_together(steps)
        if not self.keeps_written_order:
            return sorted(steps, key=lambda step: (spelling.STAGES.get(step.action, 3), step.action == "deduct"))
        return sorted(steps, key=lambda step: step.action in _SCORINGS)

    def _check_together(self, steps: Sequence[Treatment]) -> None:
        """Our spellings take one step after another, so there is none for modifiers that act as one."""
        scorings = [step for step in steps if step.action in _SCORINGS]
        actions = [step.action for step in scorings]
        if "deduct" in actions and "count" not in actions and not self.deducts_alone:
            raise OtherNotationError
        in_order = actions if self.keeps_written_order else sorted(actions)
        if len(scorings) > 1 and (in_order != ["count", "deduct"] or _overlap(*scorings)):
            raise NoSpellingError
        if not self.keeps_written_order and sum(step.action in _EXPLOSIONS for step in steps) > 1:
            raise NoSpellingError
        if self.merges_neighbours and any(_act_as_one(*pair) for pair in pairwise(steps)):
            raise NoSpellingError

    def _step(self, modifier: TypedModifier, sides: str) -> Treatment:
        name, symbol, amount = modifier
        action = self.actions.get(name)
        if action == _COSMETIC and name.startswith("s") and symbol:  # a sort takes no test, so this one counts
            action = "count"
        if action is None or (action in KEEPS and symbol) or (action == "only" and not symbol):
            raise OtherNotationError
        if not amount:
            if action in _NEEDING_A_NUMBER:
                raise OtherNotationError
            lowest = "-1" if sides == "f" and action not in KEEPS else "1"
            is_highest = action in _EXPLOSIONS or (action == "count" and name != "cf")
            return Treatment(action, "==", spelling.highest_face(sides) if is_highest else lowest)
        if symbol in ("<", ">"):
            is_strict = not self.includes_bounds and action != "margin"
            past_the_bound = 1 if symbol == ">" else -1
            return Treatment(action, f"{symbol}=", spelling.shifted(amount, past_the_bound if is_strict else 0))
        return Treatment(action, symbol if symbol in ("<=", ">=") else "==", amount)

    def _group(self, group: re.Match[str]) -> str:
        rolls = patterns.split(group["items"] if self.group is _BRACES else group["items"][1:-1], ",")
        steps = self.steps(group["modifiers"], "")
        if len(rolls) == 1 and steps:
            if not self.groups_single_dice:
                raise OtherNotationError
            return _single_dice(rolls[0], steps)
        rolls = [roll for roll in rolls if roll]
        if spelling.leaves_no_dice(str(len(rolls)), steps):
            raise OtherNotationError
        if not steps:
            return f"({' + '.join(rolls)})"
        if steps in ([Treatment("kh", "==", "1")], [Treatment("kl", "==", "1")]) and len(rolls) > 1:
            return f"{'max' if steps[0].action == 'kh' else 'min'}({', '.join(rolls)})"
        totals = [roll if re.fullmatch(r"1?d[0-9]+|[0-9]+|.*[-+] *[0-9]+", roll) else f"{roll} + 0" for roll in rolls]
        return spelling.spell_steps(Handful(f"pool({', '.join(totals)})", len(totals)), steps)


def _act_as_one(first: Treatment, second: Treatment) -> bool:
    """Whether Avrae's merging of two neighbours differs from taking them in turn."""
    pair = {first.action, second.action}
    if pair in ({"dh", "dl"}, {"without"}):
        return False
    return any(pair <= kind for kind in ({"kh", "kl", "only"}, {"dh", "dl", "without"}, {"ro"}, {"rr"}, {"!"}))


def _overlap(first: Treatment, second: Treatment) -> bool:
    """Whether some face passes both tests. If one does, a bound does."""
    if not all(step.amount.removeprefix("-").isdecimal() for step in (first, second)):
        return False
    return any(first.passes(face) and second.passes(face) for face in (int(first.amount), int(second.amount)))


def _faces_left(sides: str, rerolls: Sequence[Treatment]) -> str:
    """A die that is rerolled until it shows none of some faces is a die without them."""
    if not all(text.isdecimal() for text in (sides, *(step.amount for step in rerolls))):
        raise NoSpellingError
    if int(sides) > _MOST_FACES_LISTED or any(step.action == "ro" for step in rerolls):
        raise NoSpellingError
    faces = [face for face in range(1, int(sides) + 1) if not any(step.passes(face) for step in rerolls)]
    return "{" + ",".join(map(str, faces)) + "}"


def _single_dice(roll: str, steps: Sequence[Treatment]) -> str:
    """Roll20's group of one roll. Its dice stay apart, and any number is added to each before it is counted."""
    parts = [part.replace(" ", "") for part in patterns.split(roll.replace("-", "+-"), "+")]
    bonus = sum(int(part) for part in parts if re.fullmatch(r"-?[0-9]{1,15}", part))
    dice = [part for part in parts if not re.fullmatch(r"-?[0-9]{1,15}", part)]
    if not dice or not all(TERM.fullmatch(part) for part in dice):
        raise NoSpellingError
    counts = [re.fullmatch(r"([0-9]*)d[0-9]+", part) for part in dice]
    size = sum(int(count[1] or 1) for count in counts if count) if all(counts) else None
    if spelling.leaves_no_dice(str(size), steps):
        raise OtherNotationError
    pool = Handful(dice[0] if len(dice) == 1 else f"pool({', '.join(dice)})", size)
    if all(step.action in KEEPS for step in steps):
        kept = spelling.spell_steps(pool, steps)
        return f"({kept} + {bonus})" if bonus else kept
    eased = [s if s.action in KEEPS else s._replace(amount=spelling.shifted(s.amount, -bonus)) for s in steps]
    return spelling.spell_steps(pool, eased)


def _rounded(call: re.Match[str]) -> str:
    """Our / rounds down, so the other roundings add to what is divided."""
    *divided, divisor = patterns.split(call[2][1:-1], "/")
    is_one_factor = len(divided) == 1 and all(len(patterns.split(divided[0], sign)) == 1 for sign in "+-")
    if not (is_one_factor and re.fullmatch(r"[0-9]{1,15}", divisor)):
        raise OtherNotationError
    extra = {"floor": 0, "ceil": int(divisor) - 1, "round": int(divisor) // 2}[call[1]]
    return f"(({divided[0]} + {extra}) / {divisor})" if extra else f"({divided[0]} / {divisor})"


_SHARED = {"k": "kh", "kh": "kh", "kl": "kl", "d": "dl", "dh": "dh", "dl": "dl"}

# Our own modifiers, read in the order written.
OURS = Dialect("dicesweep", {name: name for name in (*KEEPS, "ro", "rr", "!", "!!")} | {"cs": "count"})
ROLL20 = Dialect(
    "Roll20",
    _SHARED
    | {"r": "rr", "ro": "ro", "!": "!", "!!": "!!", "!p": "penetrate", "": "count", "f": "deduct"}
    | dict.fromkeys(("cs", "cf", "s", "sa", "sd", "m"), _COSMETIC),
    functions=("floor", "ceil", "round", "abs"),
    includes_bounds=True,
    keeps_written_order=False,
    deducts_alone=False,
    groups_single_dice=True,
    unmatched=r"d[0-9]+mt",  # counts the sets of equal dice
)
FOUNDRY = Dialect(
    "Foundry",
    _SHARED
    | {"r": "ro", "rr": "rr", "x": "!", "xo": "explode once", "min": "at least", "max": "at most", "cs": "count"}
    | {"cf": "count", "df": "deduct", "sf": "subtract", "ms": "margin", "even": "even", "odd": "odd"},
    functions=("floor", "ceil", "round", "abs", "min", "max"),
    shorthands=((r"\b([0-9]+)dc(?:c[01])?\b", r"\1d{0,1}"),),  # coins
    unmatched=r"d[0-9]+xo?[0-9]+[<>=]",  # x2>=9 stops after two explosions among all the dice
)
AVRAE = Dialect(
    "Avrae",
    {"kh": "kh", "kl": "kl", "ph": "dh", "pl": "dl", "k": "only", "p": "without", "ro": "ro", "rr": "rr"}
    | {"e": "!", "mi": "at least", "ma": "at most"},
    group=_SET,
    merges_neighbours=True,
    # These pick just one die, pick dice by their rank, and roll the tens die alone.
    unmatched=r"d[0-9]+ra[0-9<>hl]|d[0-9]+(?:r[or]|e)[hl][0-9]|d%(?:mi|ma|e|p[hl]?)[0-9<>]",
    shorthands=((r"^1?d20\b(.*) adv$", r"2d20kh1\1"), (r"^1?d20\b(.*) dis$", r"2d20kl1\1")),
)
