"""Reads the keys of a study that hold the user's own rules, such as `let` and `define`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from dicesweep.config import keys
from dicesweep.config.document import Scalar, line_of, with_its_brackets
from dicesweep.config.problems import Problems
from dicesweep.dice import tree
from dicesweep.dice.parser import check_name, parse
from dicesweep.errors import ConfigError, quote
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.base import entry_of_row
from dicesweep.models.kinds import DiceText, Typed, scalar
from dicesweep.text import is_number


def read_sections(entries: Mapping[str, Typed], model: str, problems: Problems) -> dict[str, list[tree.Entry]]:
    sections: dict[str, list[tree.Entry]] = {}
    for key in (key for key in entries if key not in keys.STUDY):
        if key not in model_class(model).sections:
            users = " and ".join(f"`{name}`" for name in MODEL_NAMES if key in model_class(name).sections)
            problems.add(f"the model {model} takes no `{key}`; that is for {users}.", entries[key])
            continue
        may_nest, found = key in model_class(model).nested_sections, sections.setdefault(key, [])
        if key in model_class(model).single_sections:
            with problems.at(entries[key], key=key):
                found.append(("", _expression(entries[key])))
            continue
        for name, typed in problems.entries(entries[key], "name").items():
            with problems.at(typed, name, key=name):
                check_name(name.partition("(")[0].strip() if may_nest else name)
                if key == "define" and isinstance(typed, list):
                    raise ConfigError("a table gives each key its result, as in `{1..3: 0, 4..6: d4}`.")
                if may_nest and not isinstance(typed, str):
                    found += _rows(str(name), typed, problems)
                else:
                    found.append((str(name), _expression(typed)))
    return sections


def _expression(typed: Typed) -> tree.Expression:
    rule = scalar(with_its_brackets(typed))
    expression = DiceText().read(rule) if is_number(rule) else parse(str(rule), line_of(typed))
    return replace(expression, line=line_of(typed))


def _rows(name: str, typed: Typed, problems: Problems) -> Iterator[tree.Entry]:
    """The rows of a table or a deck. A list says how often each of its items comes."""
    if not typed:
        raise ConfigError("this is empty. Give it some rows or cards, or leave it out.")
    if isinstance(typed, list):
        counts = Counter(scalar(item) for item in typed)
        typed = {item: Scalar.at(str(count), line_of(item)) for item, count in counts.items()}
    for row, text in problems.entries(typed, "row").items():
        with problems.at(text, row, key=f"{name}: {quote(row)}"):
            yield entry_of_row(name, scalar(row).strip(), _expression(text))
