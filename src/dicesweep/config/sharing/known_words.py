"""Refuses a word that the game has nowhere, as `class == "Rouge"` would quietly never hold."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from dicesweep.common.errors import unknown
from dicesweep.common.text import QUOTES, as_word, keyword
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.entries import SharedEntry
from dicesweep.config.sheets.read_sheets import SheetReader
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.study.study import Study
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import LookupTable
from dicesweep.models.kinds import Typed

_NAMING_WORDS = ("grid", "teams", "constants", "sheets")
_MOST_OFFERED = 20_000  # a slip is compared with no more words than this, as a sheet may hold millions


def refuse_unknown_words(
    studies: Sequence[Study],
    typed: Mapping[str, Typed],
    shared: Sequence[SharedEntry],
    spreadsheets: Spreadsheets,
    problems: Problems,
) -> None:
    """A word may be from another study, or from a sheet that this one does not use, since rules are shared."""
    doubtful = [(study, *found) for study in studies for found in _words_in(study)]
    known: dict[str, str] = {}
    for texts in _known_words(studies, typed, shared, spreadsheets) if doubtful else ():
        known |= {as_word(text): text for text in texts}
        if not (doubtful := [(study, word, rule) for study, word, rule in doubtful if word.text not in known]):
            return
    offered = [text for text in known.values() if text[:1].isalpha()][:_MOST_OFFERED]
    for study, word, rule in doubtful:
        problem = unknown("word", rule.text_of(word).strip(QUOTES), offered)
        with problems.within(study.name, study.place.line).at():
            raise rule.error(f"{problem} No axis, label, team or sheet has it.", word.at)


def _rules_of(study: Study) -> list[tree.Expression]:
    tests = (sheet.where for sheet in study.written.sheets if isinstance(sheet, TypedSheet))
    under_baseline = (axis.values[0] for axis in study.recipe.baseline.values())
    rules = [*study.written.expressions, study.where, *tests, *under_baseline, *study.formulas]
    return [rule for rule in rules if isinstance(rule, tree.Expression) and tree.Word in rule.node_types]


def _words_in(study: Study) -> Iterator[tuple[tree.Word, tree.Expression]]:
    for rule in _rules_of(study):
        yield from ((node, rule) for node in rule.root.walk() if isinstance(node, tree.Word) and node.text)


def _known_words(
    studies: Sequence[Study], typed: Mapping[str, Typed], shared: Sequence[SharedEntry], spreadsheets: Spreadsheets
) -> Iterator[set[str]]:
    """In batches, the quickest to find first."""
    sections = (pair for study in typed.values() if isinstance(study, dict) for pair in study.items())
    own = [section for key, section in sections if keyword(key) in _NAMING_WORDS]
    yield {*_texts_in([*own, *(entry.typed for entry in shared if entry.section in _NAMING_WORDS)])}
    yield set(chain.from_iterable(map(_given_by_rules, studies)))
    for sheet in (sheet for study in studies for sheet in study.written.sheets if isinstance(sheet, TypedSheet)):
        yield sheet.all_texts()
    unread = {entry.heading: entry.typed for entry in shared if entry.section == "sheets"}
    reader = SheetReader(spreadsheets, (), (), Problems(studies[0].place))  # a fault in one of these harms no study
    yield from (sheet.all_texts() for sheet in reader.sheets(unread).values())


def _texts_in(typed: Typed) -> Iterator[str]:
    """The labels and the values. The names of the axes and of a sheet's keys do no harm among them."""
    if isinstance(typed, str):
        yield typed.strip().strip(QUOTES)
        return
    for part in [*typed, *typed.values()] if isinstance(typed, dict) else typed:
        yield from _texts_in(part)


def _given_by_rules(study: Study) -> Iterator[str]:
    """The choices of a built-in game, the words of tables, and those that a rule gives as its result."""
    for parameter in study.recipe.model.parameters:
        yield from parameter.kind.choices()
    for table in (item for item in study.written.define if isinstance(item, LookupTable)):
        yield from (text for row in table.rows for text in (row.key, str(row.result)))
    for rule in study.written.expressions:
        yield from (rule.text_of(way).strip(QUOTES) for way in tree.ways_of(rule.root) if isinstance(way, tree.Word))
