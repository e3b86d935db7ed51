"""Reads the keys of a study that hold the user's own rules, such as `let` and `define`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from dicesweep.common.errors import ConfigError, quote
from dicesweep.common.text import is_number, lower, read_decimal
from dicesweep.config import keys
from dicesweep.config.problems import Problems
from dicesweep.config.source.document import Scalar, as_list, line_of, with_its_brackets
from dicesweep.language import tree
from dicesweep.language.resolve.definitions import Definition
from dicesweep.language.rounds.lines import Lines
from dicesweep.language.rounds.parser import parse_lines
from dicesweep.language.rules.decks import DeckList, empty_pile, read_deck
from dicesweep.language.rules.definitions import read_function, read_table
from dicesweep.language.rules.written import GOAL_KEYS, LINE_KEYS, Pair, WrittenRules
from dicesweep.language.syntax.parser import check_name, parse
from dicesweep.language.values.words import looks_like_words
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.kinds import DiceText, Typed, scalar


def read_sections(entries: Mapping[str, Typed], model: str, problems: Problems) -> WrittenRules:
    found: dict[str, list[Any]] = defaultdict(list)
    for key in (key for key in entries if key not in keys.STUDY):
        if key not in model_class(model).sections:
            users = " and ".join(f"`{name}`" for name in MODEL_NAMES if key in model_class(name).sections)
            problems.add(f"the model {model} takes no `{key}`; that is for {users}.", entries[key])
        elif key in LINE_KEYS:
            with problems.at(entries[key], key=key):
                found[key] += _lines(key, entries[key])
        elif key == "piles":
            found[key] += _piles(entries[key], problems)
        elif key == "teams":
            continue  # they are read with the sheets
        elif key in GOAL_KEYS:
            with problems.at(entries[key], key=key):
                found["goals"].append((key, read_expression(entries[key])))
        else:
            readers = {"define": _definitions, "decks": _decks, "joint": _pairs, "start": _first_values}
            read = readers.get(key, _named_expressions)
            found[key] += read(problems.entries(entries[key], "name"), problems)
    found["goals"].sort(key=lambda goal: GOAL_KEYS.index(goal[0]))
    return WrittenRules(**{key: tuple(items) for key, items in found.items()})


def _lines(key: str, typed: Typed) -> Lines:
    line, style = line_of(typed), getattr(typed, "style", "")
    if not isinstance(typed, str) or style == "folded":
        raise ConfigError(f"its lines go below a bar. Write `{key}: |`, and then each line, indented and with no dash.")
    if style == ">":
        raise ConfigError(f"`>` runs the lines together. Write `{key}: |`, which keeps them apart.")
    below_the_bar = line._replace(number=line.number + 1) if line and style else line
    return parse_lines(typed, below_the_bar, is_a_block=bool(style))


def _piles(typed: Typed, problems: Problems) -> Iterator[DeckList]:
    with problems.at(typed, key="piles"):
        if isinstance(typed, dict) or (isinstance(typed, str) and "," in typed):
            raise ConfigError(
                "this is a list of names, as in `piles: [hand, discard]`. One with cards goes under `decks`."
            )
        names = {lower(scalar(name)): name for name in as_list(typed)}
        for name in names.values():
            for part in name.split(".", 1):  # as in players.hand
                check_name(part)
            yield empty_pile(str(name), line_of(name))


def _named_expressions(named: Mapping[str, Typed], problems: Problems) -> Iterator[tree.Entry]:
    for name, typed in named.items():
        with problems.at(typed, name, key=name):
            check_name(name)
            yield str(name), read_expression(typed)


def _first_values(named: Mapping[str, Typed], problems: Problems) -> Iterator[tree.Entry]:
    for name, typed in named.items():
        with problems.at(typed, name, key=name):
            check_name(name)
            is_like_words = isinstance(typed, str) and looks_like_words(typed)
            yield str(name), _rule_or_word(typed) if is_like_words else read_expression(typed)


def _pairs(named: Mapping[str, Typed], problems: Problems) -> Iterator[Pair]:
    for name, typed in named.items():
        with problems.at(typed, name, key=name):
            check_name(name)
            if not isinstance(typed, list) or len(typed) != 2:
                raise ConfigError(f"`joint` takes a list of two measures, as in `{name}: [successes, advantages]`.")
            yield Pair(str(name), tuple(map(read_expression, typed)))


def _definitions(named: Mapping[str, Typed], problems: Problems) -> Iterator[Definition]:
    names: set[str] = set()
    for heading, typed in named.items():
        name, body, rows = heading.partition("(")[0].strip(), None, []
        with problems.at(typed, heading, key=heading):
            check_name(name)
            if isinstance(typed, list):
                raise ConfigError("a table gives each key its result, as in `{1..3: 0, 4..6: d4}`.")
            if isinstance(typed, str):
                body = read_expression(typed)
            else:
                has_words = all(isinstance(result, str) and looks_like_words(result) for result in typed.values())
                rows = list(_rows(heading, typed, problems, _rule_or_word if has_words else read_expression))
        with problems.at(typed, heading):
            if lower(name) in names:
                raise ConfigError(f"{quote(lower(name))} is defined twice. Rename one.")
            names.add(lower(name))
            if body or rows:
                yield read_function(str(heading), body) if body else read_table(str(heading), rows)


def _decks(named: Mapping[str, Typed], problems: Problems) -> Iterator[DeckList]:
    for name, typed in named.items():
        rows = []
        with problems.at(typed, name, key=name):
            check_name(name)
            if isinstance(typed, str):
                raise ConfigError(
                    f"a deck lists its cards, as in `{name}: {{land: 24, spell: 36}}` or `[1..6, skull]`."
                )
            rows = list(_rows(name, typed, problems, read_expression))
        with problems.at(typed, name):
            if rows:
                yield read_deck(str(name), rows)


def read_expression(typed: Typed) -> tree.Expression:
    rule = scalar(with_its_brackets(typed))
    is_whole = is_number(rule) and not read_decimal(rule)
    expression = DiceText().read(rule) if is_whole else parse(str(rule), line_of(typed))
    return replace(expression, line=line_of(typed))


def _rule_or_word(typed: Typed) -> tree.Expression:
    """`Mire Rat` can only be a word. Whether `Rat` is one depends on the study's names, so the resolver decides."""
    try:
        return read_expression(typed)
    except ConfigError:
        return tree.word(scalar(typed), line_of(typed))


def _rows(
    name: str, typed: Typed, problems: Problems, read: Callable[[Typed], tree.Expression]
) -> Iterator[tree.Entry]:
    """The rows of a table or a deck. A list says how often each of its items comes."""
    if not typed:
        raise ConfigError("this is empty. Give it some rows or cards, or leave it out.")
    if isinstance(typed, list):
        counts = Counter(scalar(item) for item in typed)
        typed = {item: Scalar.at(str(count), line_of(item)) for item, count in counts.items()}
    for row, text in problems.entries(typed, "row").items():
        with problems.at(text, row, key=f"{name}: {quote(row)}"):
            yield scalar(row).strip(), read(text)
