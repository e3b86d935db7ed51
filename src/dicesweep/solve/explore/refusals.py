"""Why a chain cannot be solved or played, and what would mend it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dicesweep.common import limits
from dicesweep.common.arrays import Array, distinct_rows
from dicesweep.common.errors import ConfigError, Line, TooLargeError
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.state import CardCount, StateNumber
from dicesweep.solve.explore.explorer import Explorer, Size
from dicesweep.solve.explore.lookahead import scouted, still_grows

_SAMPLE = 200_000
_NAMES_SHOWN = 8
_SMALLER_ROUNDS = "Let each roll change fewer names, as by giving each side one total, or use fewer and smaller dice"
_IF_IT_ENDS = "If it has an end, bring that nearer, as by counting in hundreds"


def trapped(explorer: Explorer, node: int) -> ConfigError:
    rule, state = explorer.game.rule, explorer.state_at(node)
    return ConfigError(
        f"this rule may never end: it can reach {rule.state.describe(state)}, from where no ending can be reached. "
        "Add an ending under `until` that covers it.",
        rule.until[0].line,
    )


def runaway(explorer: Explorer) -> ConfigError:
    growth, line = _growth(explorer)
    return ConfigError(
        f"{growth} with no end in sight, so this rule may never end within the limits of {limits.STATES:,} states "
        f"and {limits.LEVELS:,} rounds to reach one. "
        f"Bound it with min or max, or add an ending under `until`. {_IF_IT_ENDS}, or add `solve: false` to the study "
        "to simulate it instead.",
        line,
    )


def endless_choices(explorer: Explorer) -> ConfigError:
    growth, line = _growth(explorer)
    return ConfigError(
        f"best play need never end: {growth}, and playing on may still pay. Bound it with min or max, or add an ending "
        f"under `until`. {_IF_IT_ENDS}.",
        line,
    )


def no_long_run(explorer: Explorer) -> ConfigError:
    growth, line = _growth(explorer)
    return ConfigError(
        f"{growth} with no end in sight, so this rule has no long run. Bound it with min, max or %. If it only keeps "
        "count, leave it out of the state, and put what each round adds under `long_run`.",
        line,
    )


def past_the_limit(explorer: Explorer, size: Size) -> TooLargeError:
    words = ("rounds to reach a state", "states", "moves between states")
    sizes = zip(size, explorer.limit, words, strict=True)
    passed = next(f"it passes the limit of {limit:,} {what}" for count, limit, what in sizes if count >= limit)
    rule = explorer.game.rule
    keeps_count = any(map(rule.is_only_added_to, rule.state.names))  # which is then the likelier thing to mend
    may_be_endless = explorer.levels > 2 and not keeps_count
    if explorer.levels >= limits.LEVELS or (may_be_endless and still_grows(explorer, _most_grown(explorer))):
        growth, line = _growth(explorer)
        return TooLargeError(f"{passed}, and {growth}. Bound it with min or max. {_IF_IT_ENDS}", line)
    return TooLargeError(f"{passed}. {_how_to_shrink(explorer)}", rule.start_line)


def round_too_large(error: TooLargeError) -> TooLargeError:
    return TooLargeError(f"{error.reason}, as its rounds can go so many ways. {_SMALLER_ROUNDS}", error.line)


def _how_to_shrink(explorer: Explorer) -> str:
    variables, names = explorer.game.rule.state.variables, explorer.game.rule.state.names
    states = np.hstack([_sample(explorer, explorer.going_on()), scouted(explorer)[1:]])
    parts, decks = defaultdict[str, list[Array]](list), {own.part for own in variables if isinstance(own, CardCount)}
    for variable, values in zip(variables, states, strict=True):
        parts[variable.part if variable.part in decks else variable.name].append(values)
    counts = {part: len(distinct_rows(columns, states.shape[1])[0]) for part, columns in parts.items()}
    if not (widest := [part for part in sorted(counts, key=lambda part: -counts[part]) if counts[part] > 1]):
        return f"A single round can go too many ways. {_SMALLER_ROUNDS}"
    shown = ", ".join(f"{name}: {counts[name]:,}" for name in widest[:_NAMES_SHOWN])
    shown += " and more" if len(widest) > _NAMES_SHOWN else ""
    advice = f"Every combination of values is a state, and its names take at least this many values ({shown}). "
    in_start = {variable.name for variable in variables if type(variable) is StateNumber}
    if added := [name for name in widest if name in in_start and explorer.game.rule.is_only_added_to(name)]:
        return (
            f"{advice}{added[0]} is only ever added to, so take it out of `start`, and put what each round adds under "
            "`totals`. That gives its mean and spread, though not its distribution"
        )
    if widest[0] in decks:
        advice += (
            "What is left in a deck is part of the state, so draw fewer cards, use fewer kinds of card, `reshuffle` "
            "sooner, or roll a die in place of the deck"
        )
    elif len(widest) > 2:
        advice += "Use fewer names, such as one total for each side, or smaller numbers and dice"
    else:
        advice += "Use smaller numbers and dice, as by counting in fives"
    began = _sample(explorer, explorer.starting_states).min(axis=1)
    for name, start, values in zip(names, began, states, strict=True):
        if start > 0 > values.min(initial=0):
            return f"{advice}. If {name} is spent at 0, stop it there with max(0, ...): it falls to {values.min():,}"
    return advice


def _most_grown(explorer: Explorer) -> int:
    """The place in the state of the name that has grown most in the later half of the exploring."""
    states = _sample(explorer, np.arange(explorer.states.count))
    return int((np.ptp(states, axis=1) - np.ptp(states[:, : states.shape[1] // 2 + 1], axis=1)).argmax())


def _growth(explorer: Explorer) -> tuple[str, Line | None]:
    """Words for the name that has grown most, and its line."""
    rule, place = explorer.game.rule, _most_grown(explorer)
    name, values = rule.state.names[place], _sample(explorer, np.arange(explorer.states.count))[place]
    return f"{name} keeps growing: it has run from {values.min():,} to {values.max():,}", rule.line_of(name)


def _sample(explorer: Explorer, states: Array) -> Array:
    """Name × state, for some of these states, from the first to the last."""
    spread = np.linspace(0, len(states) - 1, min(len(states), _SAMPLE)).astype(int)
    return np.array(explorer.states.rows(states[spread])[1:])


def runaway_trial(rule: Rule, state: Sequence[int]) -> ConfigError:
    return ConfigError(
        f"this rule may never end: a simulated trial reached {rule.state.describe(list(state))}, and keeps "
        f"moving away from every ending. It would pass the limit of {limits.SIMULATED_ROUNDS:,} rounds."
    )


def long_trials(rounds: float) -> ConfigError:
    return ConfigError(
        f"trials of this rule last about {rounds:.2g} rounds, and some would pass the limit of "
        f"{limits.SIMULATED_ROUNDS:,} simulated rounds. Set `trials: 0` on the study to solve it only."
    )
