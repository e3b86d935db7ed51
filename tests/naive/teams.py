"""Reads a study's teams."""

from naive.evaluate import evaluate, number
from naive.sheets import Member, Team, column_name, rule_of
from naive.syntax import Node, parse


def teams_of(scope):
    """Give each team, by its name. The scope holds the axes and the constants."""
    teams, place = {}, 0
    for team, listed in scope.cell.study.get("teams", {}).items():
        members = []
        for label, texts, rules, copies in _entries(listed, scope):
            own = {"name": label, "team": team.lower()}
            rules = {field: Node("word", word) for field, word in own.items()} | rules
            members += [Member(team.lower(), label, own | texts, rules, place + copy) for copy in range(copies)]
            place += copies
        teams[team.lower()] = Team(tuple(members))
    return teams


def _entries(listed, scope):
    """List a team's entries. Each is a label, the text and the rule of each field, and the number of copies."""
    if isinstance(listed, str):
        return [(row.label, row.texts, row.rules, 1) for row in scope.cell.sheets[listed.lower()].rows]
    return [(str(label).lower(), *_entry(typed, scope)) for label, typed in listed.items()]


def _entry(typed, scope):
    fields = typed if isinstance(typed, dict) else {"from": typed}
    texts = {column_name(field): str(text).strip().lower() for field, text in fields.items()}
    copies = number(parse(texts.pop("copies", 1)), scope)
    row = evaluate(parse(texts.pop("from")), scope) if "from" in texts else None
    rules = {field: rule_of(text, scope.values, exact_division=True) for field, text in texts.items()}
    return (row.texts | texts, row.rules | rules, copies) if row else (texts, rules, copies)
