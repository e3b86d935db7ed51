"""Finds the lines that are allowed, but that most likely do not say what was meant."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from dicesweep.common.errors import Doubt, unknown
from dicesweep.language import tree
from dicesweep.language.functions import Form
from dicesweep.language.rounds.lines import Assignment, ForBlock, IfBlock, Lines, Stop, assignments_in, holder_in


def _holders_in(node: tree.Node) -> set[str]:
    return set(map(holder_in, node.walk()))


def _draws_from(expression: tree.Expression) -> set[str]:
    calls = (node for node in expression.root.walk() if isinstance(node, tree.Call) and node.function == Form.DRAW)
    return {holder_in(deck) for call in calls for deck in call.arguments[1:]}


def _did_you_mean(name: str, known: Collection[str]) -> str:
    nearest = get_close_matches(name, known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else ""


def names_never_read(lines: Lines, readers: Sequence[tree.Expression], lasting: Collection[str]) -> Iterator[Doubt]:
    """`readers` are all that can see the lines' own names. The `lasting` ones are those of the state, and decks."""
    read = {name for reader in readers for name in reader.names}
    for line in assignments_in(lines):
        if line.name and line.name not in {*read, *lasting} and not _draws_from(line.value):
            read.add(line.name)
            fix = _did_you_mean(line.name, lasting) or "To keep it for later, give it a first value under `start`."
            yield Doubt(f"`{line.name}` is set and never read, so `{line}` changes nothing. {fix}", line.value.line)


def fields_never_read(lines: Lines, rules: Sequence[tree.Expression], given: Collection[str]) -> Iterator[Doubt]:
    """`given` are the fields that the members start with. To change one that is very like those is refused."""
    read = {node.word for rule in rules for node in rule.root.walk() if isinstance(node, tree.Dotted)}
    for line in assignments_in(lines):
        if isinstance(target := line.target.root, tree.Dotted) and target.word not in {*read, *given}:
            read.add(target.word)
            if line.symbol != "=" and _did_you_mean(target.word, given):
                problem = f"{unknown('field', target.word, given)} No member has it, and nothing reads it."
                raise line.target.error(problem, target.at)
            problem = f"the field `{target.word}` is set and never read, so `{line}` changes nothing."
            yield Doubt(f"{problem} {_did_you_mean(target.word, given)}".strip(), line.value.line)


def cards_doubled(lines: Lines, decks: Collection[str]) -> Iterator[Doubt]:
    """`deck += discard` copies the cards. They are moved only if `discard` is emptied too."""
    emptied = {holder_in(line.target.root) for line in assignments_in(lines) if line.symbol != "+="}
    for line in assignments_in(lines):
        copied = holder_in(line.value.root)
        if holder_in(line.target.root) in decks and line.symbol == "+=" and copied in decks and copied not in emptied:
            problem = f"`{line}` copies the cards, and no line empties `{line.value}`, so they are doubled."
            yield Doubt(f"{problem} To move them, add `{line.value} = {{}}` below it.", line.value.line)


def cards_lost(setup: Lines, each_round: Lines, decks: Collection[str], full: Collection[str]) -> list[Doubt]:
    """`hand = draw(5, deck)` throws away what was in `hand`. The `full` decks are those that start with cards."""
    doubts: list[Doubt] = []

    def follow(lines: Lines, at_risk: frozenset[str]) -> frozenset[str]:
        """`at_risk` are the decks that may hold cards of which no other has a copy."""
        for line in lines:
            match line:
                case IfBlock(_, yes, no):
                    at_risk = follow(yes, at_risk) | follow(no, at_risk)
                case ForBlock(head, body):
                    at_risk -= _holders_in(head.root)  # it may put them away one by one
                    at_risk |= follow(body, at_risk)
                case Assignment(target) if holder_in(target.root) in decks:
                    at_risk = after(line, holder_in(target.root), at_risk)
                case Assignment():
                    at_risk -= {holder_in(line.value.root)}
                case Stop():
                    break
        return at_risk

    def after(line: Assignment, deck: str, at_risk: frozenset[str]) -> frozenset[str]:
        drawn, read, typed = _draws_from(line.value), _holders_in(line.value.root), line.target
        # All members' piles are followed as one, so one that is dealt to by name may not be the one at risk.
        is_by_name = tree.Call in typed.node_types
        if line.symbol == "=" and drawn and deck in at_risk - read and not is_by_name:
            problem = f"`{line}` throws away any cards that are still in `{typed}`."
            fix = f"Write `{typed} += ...` to keep them, discard them first, or write `{typed} = {{}}` if it is meant."
            doubts.append(Doubt(f"{problem} {fix}", line.value.line))
        if line.symbol == "-=":
            return at_risk - read
        is_emptied = line.symbol == "=" and line.value.root == tree.ListedPool(())
        return at_risk - {deck} if is_emptied else (at_risk - (read - drawn)) | {deck}

    follow(each_round, follow(each_round, follow(setup, frozenset(full))))
    return list(dict.fromkeys(doubts))
