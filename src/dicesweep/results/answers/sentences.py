"""Each answer of a study's finds, as a sentence: "With 3 dice, bank from 400 points"."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from dicesweep.common.writing import amount, counted, estimate, listed, percent, points, rough_margin, sentence_case
from dicesweep.config.grid.grid import LABEL, Shown
from dicesweep.config.study.answers import FOUND, Find
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words
from dicesweep.language.rules.outputs import in_words
from dicesweep.results.answers.find import Winner
from dicesweep.results.answers.questions import criterion, question, varied
from dicesweep.results.tables import layout

# A find whose name ends in one of these runs straight on into its value.
_LEADING_WORDS = ("from", "to", "until", "at", "above", "below", "by", "with", "on", "of", "is", "are", "than", "use")


class Answer(NamedTuple):
    name: str  # of the find
    question: str
    sentences: list[str]  # one for each combination of the other axes
    more: int  # how many others there are, which only the table holds
    subject: str  # for a summary, in which the values follow it: "best buy:"
    values: list[str]  # one for each sentence: "lance (tank)"


def answers(study: Study, folder: Path) -> list[Answer]:
    """`folder` holds the study's tables."""
    if not study.finds:
        return []
    stored = layout.read_metadata(pq.read_schema(folder / f"{FOUND}.parquet"))[FOUND]
    found = []
    for find in study.finds:
        speaker, winners = _Speaker(study, find), [Winner(*fields) for fields in stored[find.name]["verdicts"]]
        more = stored[find.name]["answers"] - len(winners)
        sentences, values = list(map(speaker.sentence, winners)), list(map(speaker.briefly, winners))
        found.append(Answer(find.name, speaker.question(), sentences, more, speaker.subject(), values))
    return found


class _Speaker:
    def __init__(self, study: Study, find: Find) -> None:
        self.study, self.find, self.grid, self.words = study, find, study.grid, Words(study)
        self.name, self.criterion = in_words(find.name), criterion(find, self.words)
        self.varied = [LABEL] if LABEL in find.vary else list(find.vary)
        self.noun = varied(find, self.words)
        self.context = self._telling_axes()

    def _telling_axes(self) -> list[str]:
        """The other axes that vary, less those that a grid's label already says."""
        varying = [name for name in self.grid.varying if name not in (*self.find.vary, *self.find.same_along)]
        if LABEL not in varying or not all(LABEL in block.axes for block in self.grid.blocks):
            return varying
        positions = self.grid.select({})
        labels = len(self.grid.columns[LABEL])
        return [n for n in varying if n == LABEL or len(np.unique(self.grid.keys([LABEL, n], positions))) > labels]

    def question(self) -> str:
        order = ", in the order listed" if self.find.is_by_test and any(map(self._is_unsorted, self.find.vary)) else ""
        method = "" if self.study.recipe.solve else ", by simulation"
        return f"{sentence_case(question(self.find, self.words))}{order}{method}."

    def _is_unsorted(self, name: str) -> bool:
        """Then "first" does not mean "lowest"."""
        numbers = [shown for shown in self.grid.columns[name].shown if isinstance(shown, int | float)]
        return self.grid.is_number(name) and numbers != sorted(numbers)

    def sentence(self, winner: Winner) -> str:
        context = self._describe(self.context, winner.cell)
        text = self._answer(winner) if winner.is_found else self._no_answer()
        if notes := list(self._notes(winner)):
            text += f" ({'; '.join(notes)})"
        return f"With {context}, {text}." if context else f"{sentence_case(text)}."

    def subject(self) -> str:
        return ("" if self.study.recipe.solve else "by simulation, ") + self._opening()

    def briefly(self, winner: Winner) -> str:
        value = self._value(winner.cell) if winner.is_found else "none"
        notes = [self._describe(self.context, winner.cell), "a tie" if winner.ties else ""]
        return f"{value} ({'; '.join(filter(None, notes))})" if any(notes) else value

    def _opening(self) -> str:
        return self.name + ("" if self.name.lower().rpartition(" ")[2] in _LEADING_WORDS else ":")

    def _answer(self, winner: Winner) -> str:
        return f"{self._opening()} {self._value(winner.cell)}"

    def _no_answer(self) -> str:
        if self.find.is_by_test:
            return f"no {self.noun} was tried at which {self.criterion}"
        return f"no {self.noun} that was tried gives a value for {self.criterion}"

    def _notes(self, winner: Winner) -> Iterator[str]:
        if winner.is_found and not self.find.is_by_test:
            yield f"{self.criterion.removeprefix('the ')} {self._number(winner.value, winner.margin)}"
        if winner.runner_up is not None:
            yield f"next is {self._value(winner.runner_up)}, {self._margin(winner)}"
        if winner.ties:
            unnamed = winner.ties - len(winner.tied)
            yield "a tie with " + listed(
                [*map(self._value, winner.tied), *([counted(unnamed, "other")] if unnamed else [])]
            )
        if winner.exception is not None:
            yield f"but not at {self._value(winner.exception)}"
        if winner.edges:
            which = f" for {listed([self.words.title(name) for name in winner.edges])}" if self.varied[1:] else ""
            yield f"at the edge of the range tried{which}"
        if not self.study.recipe.solve:
            yield "by simulation"

    def _margin(self, winner: Winner) -> str:
        """The gap between two estimates is less sure than either, so a simulation gives the runner-up's own."""
        if not self.study.recipe.solve:
            return f"at {self._number(winner.runner_up_value, winner.margin)}"
        gap = abs(winner.value - winner.runner_up_value)
        return f"{points(gap)} points behind" if self.find.is_chance else f"{self._number(gap)} behind"

    def _number(self, value: float, margin: float | None = None) -> str:
        is_chance, recipe = self.find.is_chance, self.study.recipe
        if not recipe.solve:
            margin = rough_margin(value, recipe.trials, is_chance) if margin is None else margin
            return estimate(value, margin, is_chance)
        if is_chance:
            return percent(value)
        return (f"{value:,.0f}" if value.is_integer() and abs(value) < 1e13 else amount(value)).replace("-", "−")

    def _value(self, cell: int) -> str:
        """What was varied. A find named `fair_dc` need not say DC again."""
        name, settings = self.varied[0], self.grid.shown_at(cell)
        if not self.varied[1:] and f" {in_words(name).lower()} " in f" {self.name.lower()} ":
            return self.words.tick(name, settings[name], settings)
        return self._describe(self.varied, cell) or f"no {self.noun}"

    def _describe(self, names: Sequence[str], cell: int) -> str:
        settings = self.grid.shown_at(cell)
        if self.study.recipe.model.is_built_in():
            return self.words.describe({name: settings[name] for name in names}, settings).replace(" = ", " ")
        return listed([self._own_phrase(name, settings[name]) for name in names if settings[name] is not None])

    def _own_phrase(self, name: str, shown: Shown) -> str:
        """A label speaks for itself. Any other value of the user's own axis needs its name: "level 5"."""
        text = self.words.tick(name, shown, {})
        speaks = self.grid.columns[name].labelled and name not in self.words.confusable
        if isinstance(shown, int):
            return self.words.with_number(name, text).replace(" = ", " ")
        return text if speaks else f"{self.words.title(name)} {text}"
