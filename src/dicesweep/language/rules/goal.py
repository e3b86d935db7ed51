"""Reads what the player plays for, and which choices are an opponent's."""

from collections.abc import Sequence
from typing import NamedTuple

from dicesweep.common.errors import ConfigError, Line, quote, unknown
from dicesweep.common.text import lower
from dicesweep.language import terms, tree
from dicesweep.language.rules import listing
from dicesweep.language.rules.listing import Listing
from dicesweep.language.rules.outputs import Output
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.statements import Statement, expressions_in

_GOALS = "an ending, an outcome, a measure, a total, or a chain's `rounds`"
SECTIONS = {
    "maximise": f"What the player's choices aim to make greatest: {_GOALS}. Every other output follows that play.",
    "minimise": "Likewise, what they aim to make least.",
    "maximize": "The same as `maximise`.",
    "minimize": "The same as `minimise`.",
    "opponent_chooses": "The name that a choice sets → a test. Where it holds, that choice is made by an "
    "opponent, who wants the opposite.",
}


class Goal(NamedTuple):
    output: Output
    sign: int  # 1 to maximise, -1 to minimise
    line: Line | None
    ending: int  # its place among a chain's endings, or -1
    counts_rounds: bool  # it is a chain's own `rounds`


def choices_in(statements: Sequence[Statement]) -> list[tuple[terms.Choose, tree.Expression]]:
    return [(entry.root, entry) for entry in expressions_in(statements) if isinstance(entry.root, terms.Choose)]


def read_goal(written: WrittenRules, resolved: Sequence[Statement], outputs: Sequence[Output]) -> Goal | None:
    """None for a rule that has no choice, and no goal either."""
    choices = choices_in(resolved)
    given = written.goals
    _check_opponent(written.opponent_chooses, [choice.entry for choice, _ in choices])
    if not given and not choices:
        return None
    if not given:
        (choice, expression), example = choices[0], outputs[0].name
        fix = f"Add `maximise` or `minimise`, as in `maximise: {example}`."
        raise ConfigError(f"{quote(choice.entry)} is a choice, but the player has no goal. {fix}", expression.line)
    key, named = given[-1]
    if len(given) > 1:
        fix = "Keep one. To weigh two things against each other, make a measure of them, and name that."
        raise ConfigError(f"there can be only one goal, but this has `{given[0][0]}` and `{key}`. {fix}", named.line)
    if not choices:
        example = (
            "to `round`, as in `hold = choose(no, yes)`"
            if written.round
            else "under `let`, as in `hold: choose(no, yes)`"
        )
        fix = f"Add one {example}, or leave `{key}` out."
        raise ConfigError(f"`{key}` names a goal, but the player has no choice to make. {fix}", named.line)
    output, endings = _output_named(key, named, outputs), [name for name, _ in written.until]
    ending = endings.index(output.name) if output.name in endings else -1
    return Goal(
        output, 1 if key.startswith("max") else -1, named.line, ending, bool(endings) and output.name == "rounds"
    )


def _output_named(key: str, named: tree.Expression, outputs: Sequence[Output]) -> Output:
    metrics = {lower(output.name): output for output in outputs if output.is_metric}
    if not isinstance(named.root, tree.Name):
        raise ConfigError(f"`{key}` takes just a name: that of {_GOALS}. Name this under `measure`.", named.line)
    if (output := metrics.get(named.root.name)) is None:
        problem = unknown("goal", str(named), [output.name for output in metrics.values()])
        raise ConfigError(f"{key}: {problem} A goal is {_GOALS}.", named.line)
    if output.conditional:
        fix = "Name a measure that every trial has, such as `x if test else 0`."
        raise ConfigError(f"{quote(output.name)} ends in `given`, so it cannot be the goal. {fix}", named.line)
    return output


def _check_opponent(tests: Sequence[tree.Entry], choices: Sequence[str]) -> None:
    for name, test in tests:
        if lower(name) not in map(lower, choices):
            problem = unknown("choice", name, choices)
            raise ConfigError(f"opponent_chooses: {problem} It takes the names that choices set.", test.line)


def names_of_choices(resolved: Sequence[Statement]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(choice.entry for choice, _ in choices_in(resolved)))


def spelled_out(goal: Goal | None, written: WrittenRules) -> list[str | Listing]:
    """For the report."""
    if goal is None:
        return []
    name = f"“{goal.output.title}”"
    what, more, less = (name, "likely", "unlikely") if goal.output.is_chance else (f"the mean {name}", "high", "low")
    return [
        f"Each choice sees all that comes before it, and is made so that {what} is as "
        f"{more if goal.sign > 0 else less} as it can be. Of equally good options, the first is taken.",
        *listing.spelled_out("An opponent, who wants the opposite, chooses", written.opponent_chooses, "if"),
    ]
