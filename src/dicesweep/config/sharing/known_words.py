"""Refuses a word that the game has nowhere, as `class == "Rouge"` would quietly never hold."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Line, unknown
from dicesweep.common.text import QUOTES, as_word, keyword
from dicesweep.config.problems import Problems
from dicesweep.config.sharing.entries import SharedEntry
from dicesweep.config.sheets.read_sheets import SheetReader
from dicesweep.config.sheets.sheet import TypedSheet
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.config.study.study import Study
from dicesweep.language import tree
from dicesweep.language.functions import Choosing
from dicesweep.language.resolve.definitions import LookupTable
from dicesweep.language.resolve.scope import TRUTHS
from dicesweep.models.kinds import Typed

_NAMING_WORDS = ("grid", "teams", "sheets")
_CLOSE = 0.8  # as alike as Rouge and Rogue, by difflib's ratio
_MOST_OFFERED = 20_000  # a slip is compared with no more words than this, as a sheet may hold millions


class _BareWord(NamedTuple):
    """The value of a constant, or the key of a table."""

    study: Study
    owner: str
    text: str
    line: Line | None
    beside: set[str]  # all the keys of its table


def refuse_unknown_words(
    studies: Sequence[Study],
    typed: Mapping[str, Typed],
    shared: Sequence[SharedEntry],
    spreadsheets: Spreadsheets,
    problems: Problems,
) -> None:
    """A word may be from another study, or from a sheet that this one does not use, since rules are shared."""
    quoted = [(study, *found) for study in studies for found in _words_in(study)]
    bare = [word for study in studies for word in _bare_words(study)]
    doubtful = {*(word.text for _, word, _ in quoted), *(as_word(word.text) for word in bare)}
    known: dict[str, str] = {}
    for texts in _known_words(studies, typed, shared, spreadsheets) if doubtful else ():
        known |= {as_word(text): text for text in texts}
        if not (doubtful := doubtful - known.keys()):
            return
    offered = [text for text in known.values() if text[:1].isalpha()][:_MOST_OFFERED]
    constants = set(map(as_word, _texts_in([entry.typed for entry in shared if entry.section == "constants"])))
    constants |= {as_word(word.text) for word in bare if not word.beside}
    keys = {as_word(word.text) for word in bare if word.beside}
    for study, word, rule in (found for found in quoted if found[1].text in doubtful - constants - keys):
        with problems.within(study.name, study.place.line).at():
            raise rule.error(_unknown(rule.text_of(word).strip(QUOTES), offered), word.at)
    # A constant or a table may bring a word of its own. It is a slip only if nothing meets it, and another is close.
    unmet = doubtful - {word.text for _, word, _ in quoted} - (constants & keys)
    for study, owner, text, line, beside in (word for word in bare if as_word(word.text) in unmet):
        if near := get_close_matches(as_word(text), set(map(as_word, offered)) - beside, 1, _CLOSE):
            with problems.within(study.name, study.place.line).at(key=owner):
                raise ConfigError(_unknown(text, [known[near[0]]]), line)


def _bare_words(study: Study) -> Iterator[_BareWord]:
    for name, value in study.written.constants:
        if isinstance(value.root, tree.Word):
            yield _BareWord(study, name, str(value), value.line, set())
    for table in _tables(study):
        keys = {as_word(row.key) for row in table.rows}
        for row in (row for row in table.rows if not row.numbers and keyword(row.key) not in TRUTHS):
            yield _BareWord(study, table.heading, row.key, row.result.line, keys)


def _unknown(word: str, offered: Sequence[str]) -> str:
    return f"{unknown('word', word, offered)} No axis, label, team or sheet has it."


def _tables(study: Study) -> list[LookupTable]:
    return [item for item in study.written.define if isinstance(item, LookupTable)]


def _is_a_constant_word(rule: tree.Expression, study: Study) -> bool:
    return isinstance(rule.root, tree.Word) and any(rule is value for _, value in study.written.constants)


def _rules_of(study: Study) -> list[tree.Expression]:
    under_baseline = (axis.values[0] for axis in study.recipe.baseline.values())
    own = (rule for rule in study.written.expressions if not _is_a_constant_word(rule, study))
    rules = [*own, *study.tests, *under_baseline, *study.formulas]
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
    """The choices of a built-in game, and the words that a table or a rule gives as its result."""
    for parameter in study.recipe.model.parameters:
        yield from parameter.kind.choices()
    yield from (str(row.result) for table in _tables(study) for row in table.rows)
    for rule in (rule for rule in study.written.expressions if not _is_a_constant_word(rule, study)):
        for way in tree.ways_of(rule.root):
            options = way.arguments if isinstance(way, tree.Call) and way.function == Choosing.CHOOSE else [way]
            results = (result for option in options for result in tree.ways_of(option))
            yield from (rule.text_of(result).strip(QUOTES) for result in results if isinstance(result, tree.Word))
    yield from (str(value) for _, value in study.written.start)  # a word there needs no quotation marks
