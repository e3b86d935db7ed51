"""What is wrong with a chain as a whole: sections that cannot go together, and lines that are likely slips."""

from collections.abc import Collection, Iterator

from dicesweep.common.errors import ConfigError, Doubt, quote
from dicesweep.common.text import lower
from dicesweep.language.rounds import slips
from dicesweep.language.rules.chain import Rule
from dicesweep.language.rules.goal import choices_in
from dicesweep.language.rules.written import WrittenRules
from dicesweep.language.values.holdings import of_field

_NOT_WITH_A_ROUND = {
    "let": "Write each entry as a line, such as `roll = d20`.",
    "step": "Write each entry as a line, such as `hp -= d6`.",
    "reshuffle": "Put the cards on a pile, and put them back with the lines `deck += discard` and `discard = {}`.",
}
_NOT_IN_THE_LONG_RUN = {
    "until": "Leave one out. To add something up until the end, put it under `totals`.",
    "totals": "Move those entries to `long_run`, which gives their mean in a round.",
    "measure": "There is no final state, so move those entries to `long_run`.",
    "outcomes": "There is no final state, so move those tests to `long_run`.",
    "joint": "There is no final state. To count a pair, test for it: `both: a == 1 and b == 2`.",
}


def check_sections(written: WrittenRules) -> None:
    given = written.by_key
    for key, fix in _NOT_WITH_A_ROUND.items():
        if key in given and written.round:
            raise ConfigError(f"a chain has either `round` or `{key}`. {fix}", given[key][0][1].line)
    for pile in written.piles:
        if not written.setup + written.round:
            raise ConfigError("only the lines of a `round` put cards on `piles`. Write one.", pile.written.line)
        if pile.name in (deck.name for deck in written.decks):
            raise ConfigError(f"{quote(pile.heading)} is a deck already. A pile starts empty.", pile.written.line)
    if not written.long_run:
        if "until" not in given:
            other = "If it never ends, say what to measure in its `long_run`."
            raise ConfigError(f"a chain needs `until`, as in `until: {{dead: failed >= 3}}`. {other}")
        return
    for key, fix in _NOT_IN_THE_LONG_RUN.items():
        if key in given:
            problem = f"`long_run` is for a chain that never ends, so it cannot go with `{key}`. {fix}"
            raise ConfigError(problem, given[key][0][1].line)


def slips_in_lines(written: WrittenRules, fields: Collection[str]) -> Iterator[Doubt]:
    decks, rules = [deck.name for deck in (*written.decks, *written.piles)], written.by_key
    lasting = [*(lower(name) for name, _ in written.start), *decks]
    for lines, keys in ((written.setup, ["setup"]), (written.round, ["round", "totals", "long_run"])):
        readers = [rule for key in (*keys, "opponent_chooses") for _, rule in rules.get(key, ())]
        yield from slips.names_never_read(lines, readers, lasting)
    pile_fields = [field for _, field in written.piles_of_members]
    decks += map(of_field, pile_fields)
    yield from slips.fields_never_read(written.setup + written.round, written.expressions, [*fields, *pile_fields])
    yield from slips.cards_doubled(written.setup + written.round, decks)
    yield from slips.cards_lost(written.setup, written.round, decks, [deck.name for deck in written.decks])


def refuse_endless_choices(written: WrittenRules, rule: Rule) -> None:
    if written.long_run and (choices := choices_in([*rule.start, *rule.round])):
        choice, expression = choices[0]
        raise ConfigError(
            f"{quote(choice.entry)} is a choice, and `long_run` cannot find best play. Write a fixed strategy in its "
            "place, or give the game an ending under `until`, and play for one of its `totals`.",
            expression.line,
        )
