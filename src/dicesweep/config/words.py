"""A study's axes and values in a player's words, for the plots and the report."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from dicesweep.common.text import keyword
from dicesweep.common.writing import amount, estimate, percent, points, rough_margin, sentence_case
from dicesweep.config.grid.grid import LABEL, Shown
from dicesweep.config.study.study import Study
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.language.rules.outputs import Output, in_words

Settings = Mapping[str, Shown]
_ABBREVIATION = re.compile(r"\b(ac|ap|bab|bs|cr|dc|dpr|dr|dv|gm|hd|hp|mp|npc|pc|tn|vp|ws|xp)\b")

# A title that names things to count: at most one word, then a plural, and then perhaps "needed" or "in pool".
_COUNTED = re.compile(
    r"((?!(?:max|min|num|number|per|of|vs|to|on|at) )[^\W\d]+ )?(dice|(?!plus|odds|chaos|vs)[^\W\d]+[^\Wisu]s)"
    r"( (?:\w+ed|left|drawn|thrown|kept|spent|held)| (?:in|per|at|to) \w+)?"
)
_SINGULARS = {
    "dice$": "die",
    "^(.|zomb|pix|cook|goal|brown)ies$": r"\1ie",
    "ies$": "y",
    "(l|war|ie)ves$": r"\1f",
    "(li|kni)ves$": r"\1fe",
    "(ss|us|[^a]x|ch|sh|hero|torpedo)es$": r"\1",
    "s$": "",
}


class Words:
    def __init__(self, study: Study) -> None:
        self.study, self.model, self.grid = study, study.recipe.model, study.grid

    @cached_property
    def constants(self) -> dict[str, Shown]:
        """The settings that every cell shares, defaults included."""
        shared = {name: column.shown[0] for name, column in self.grid.columns.items() if len(column) == 1}
        for parameter in self.model.parameters:
            if parameter.name in self.grid.columns or parameter.name in self.grid.set_by_profiles:
                continue
            follows = parameter.follows
            if not follows or not (source := self.grid.columns.get(follows.parameter)):
                shared[parameter.name] = parameter.default_shown
            elif len(source) == 1:
                shared[parameter.name] = parameter.kind.show(follows.convert(source.values[0]))
        return shared

    def is_default(self, name: str, shown: Shown) -> bool:
        parameter = self.model.parameter(name)
        return parameter is not None and str(shown) == str(parameter.default_shown)

    def title(self, name: str) -> str:
        parameter = self.model.parameter(name)
        return parameter.title if parameter else "" if name == LABEL else name_in_words(name)

    def phrase(self, name: str, shown: Shown, others: Settings) -> str:
        """One value, worded to stand alone: "after 2 failures"."""
        text = self._phrase(name, shown, others)
        return text.replace("-", "−") if isinstance(shown, int) and self.model.parameter(name) else text

    def with_number(self, name: str, number: str) -> str:
        """Gives "3 attacks" for what is counted, and otherwise "level 5". `number` may be several: "2 or 3"."""
        title, column = self.title(name), self.grid.columns.get(name)
        is_a_switch = column is not None and len(column) <= 2 and set(column.shown) <= {0, 1}
        return titled_number(title, number, may_count=not is_a_switch)

    def _phrase(self, name: str, shown: Shown, others: Settings) -> str:
        if shown is None:
            return f"no {self.title(name) or LABEL}"
        column, parameter = self.grid.columns.get(name), self.model.parameter(name)
        if not parameter and name != LABEL and keyword(str(shown)) in TRUTHS:
            return f"{self.title(name)} = {shown}"  # "yes" alone does not say to what
        if name in self.confusable:
            return f"{self.title(name)} = {shown}"
        if column and column.labelled and isinstance(shown, str):
            # A label is the user's own wording. Only one as short as "A" needs to be told what it labels.
            template = parameter.phrase if parameter and len(shown) == 1 else None
            return template.format(shown) if isinstance(template, str) else shown
        if not parameter:
            is_number = not isinstance(shown, str) or shown.lstrip("-").isdecimal()
            return self.with_number(name, self.tick(name, shown, {})) if is_number else str(shown)
        value: Any = int(shown) if isinstance(shown, str) and shown.lstrip("-").isdecimal() else shown
        if isinstance(parameter.phrase, str):
            return parameter.phrase.format(f"{value:,}" if isinstance(value, int) else value)
        if isinstance(parameter.phrase, Mapping):
            return parameter.phrase[value]
        return parameter.phrase(value, self.unlabelled({**self.constants, **others}))

    def unlabelled(self, settings: Settings) -> dict[str, Shown]:
        return {n: v for n, v in settings.items() if n not in self.grid.columns or not self.grid.columns[n].labelled}

    def tick(self, name: str, shown: Shown, others: Settings) -> str:
        """One value, worded to stand beside its axis's title."""
        parameter = self.model.parameter(name)
        if isinstance(shown, int):
            return f"{shown:,}".replace("-", "−")
        if isinstance(shown, float):
            return str(self.grid.as_typed(name, shown)).replace("-", "−")
        is_choice = parameter and isinstance(parameter.phrase, Mapping)
        return self.phrase(name, shown, others) if is_choice or shown is None else shown

    def describe(self, settings: Settings, context: Settings | None = None) -> str:
        """Several values as one phrase: "advantage after 1 failure"."""
        text = ""
        for name, shown in settings.items():
            parameter = self.model.parameter(name)
            if shown is None or (parameter and self.unlabelled(settings).get(parameter.implied_by) is not None):
                continue
            phrase = self.phrase(name, shown, {**(context or {}), **settings})
            text += phrase if not text else f" {phrase}" if phrase.startswith(("after ", "from ")) else f", {phrase}"
        return text

    def cell(self, settings: Settings) -> str:
        """What sets one cell apart from the others of its study."""
        return self.describe({name: settings[name] for name in self.telling_axes})

    @cached_property
    def telling_axes(self) -> list[str]:
        """The axes that it takes to tell the cells apart."""
        columns = self.grid.columns
        if LABEL in columns and len(columns[LABEL]) == self.grid.size > 1:
            return [LABEL]
        return self.grid.varying

    def axes_of(self, metric: Output) -> list[str]:
        """Gives those of the telling axes along which a metric can vary."""
        same_along = self.study.same_along(metric.name)
        return [name for name in self.grid.varying if name not in same_along] if same_along else self.telling_axes

    @cached_property
    def confusable(self) -> set[str]:
        """The user's axes that have a word in common with another, as the two sides of a mirror match do."""
        texts = {
            name: {shown.casefold() for shown in column.shown if isinstance(shown, str)}
            for name, column in self.grid.columns.items()
            if name != LABEL and not self.model.parameter(name) and not isinstance(column.shown, range)
        }
        return {name for name in texts if any(texts[name] & texts[other] for other in texts if other != name)}

    def baseline(self) -> str:
        settings = {name: axis.shown[0] for name, axis in self.study.recipe.baseline.items()}
        return self.study.baseline_label or self.describe(settings)


def name_in_words(name: str) -> str:
    """A user's own name, with the abbreviations of the hobby in capitals: `target_ac` is "target AC"."""
    return _ABBREVIATION.sub(lambda found: found[0].upper(), in_words(name))


def titled_number(title: str, number: str, may_count: bool = True) -> str:
    """Gives "2 dice in pool", "1 attack", "level 5" or "n = 3"."""
    if re.fullmatch(r"[a-z]?\d*|.*\d", title):
        return f"{title} = {number}"
    counted = _COUNTED.fullmatch(title) if may_count and re.fullmatch(r"[\d,]+( or [\d,]+)*", number) else None
    if not counted:
        return f"{title} {number}"
    before, plural, after = counted.groups("")
    return f"{number} {before}{_singular(plural) if number == '1' else plural}{after}"


def _singular(plural: str) -> str:
    return next(re.sub(ending, own, plural) for ending, own in _SINGULARS.items() if re.search(ending, plural))


def as_heading(text: str) -> str:
    """With a capital, unless it starts with a symbol such as n or d20."""
    return text if re.match(r"(?!a )[a-z]\d*\b", text) else sentence_case(text)


def output_title(output: Output) -> str:
    return output.title if output.help else name_in_words(output.title)


def metric_title(metric: Output) -> str:
    title = output_title(metric)
    if metric.is_chance:
        return f"chance of {title}" if metric.help else title  # a user's own word may be a verb, such as "made"
    if metric.derived:
        return title
    if metric.in_long_run:
        return f"mean {title} a round"
    if metric.kind == "mean" and not metric.help and "total" not in title:
        return f"mean total {title}"
    owner, possessive, rest = title.rpartition("'s ")
    return f"{owner}{possessive}mean {rest}"


def metric_value(metric: Output, value: float) -> str:
    return percent(value) if metric.is_chance else amount(value).replace("-", "−")


def metric_estimate(metric: Output, value: float, low: float, high: float, trials: int) -> str:
    """A simulated value, given the ends of its 95% interval, which are NaN if it has none."""
    margin = rough_margin(value, trials, metric.is_chance) if math.isnan(low) else (high - low) / 2
    return estimate(value, margin, metric.is_chance)


def metric_change(metric: Output, delta: float) -> str:
    """A change's size: in percentage points for a chance."""
    return points(abs(delta)) if metric.is_chance else amount(abs(delta))


def change_unit(metric: Output) -> str:
    """What follows a change's size in a sentence."""
    return " points" if metric.is_chance else ""


def signed_change(metric: Output, delta: float) -> str:
    return ("+" if delta > 0 else "−" if delta < 0 else "") + metric_change(metric, delta)
