"""Copies are kept in sorted order only where that changes no result."""

import os
import random

import pytest

from dicesweep import sweep
from dicesweep.language.rules.chain_reader import reading
from dicesweep.solve.explore.explorer import Explorer
from support import close, metric


def fight(lines, **more):
    """The goblins start out of order, so any rule that can tell them apart shows it."""
    return {
        "model": "chain",
        "teams": {
            "party": {"Ann": {"hp": 3}},
            "foes": {"Goblin": {"copies": 3, "hp": 0, "bite": 1}, "Boss": {"hp": 2, "bite": 2}},
        },
        "define": {"hurt(t)": "max(0, t.hp - d2)"},
        "start": {"gold": 0},
        "setup": 'n = 3\nfor m in foes if m.name == "Goblin":\n  m.hp = n - (d3 == 1)\n  n -= 1',
        "round": lines.replace("; ", "\n"),
        "until": {"over": "rounds == 2"},
        "measure": {
            "all_told": 'gold + 100 * party("Ann").hp + 1000 * sum(m.hp * m.hp for m in foes)',
            "boss": 'foes("Boss").hp',
        },
    } | more


def is_merged_alike(study, monkeypatch):
    """Whether the goblins were taken as one. Either way, the results must be those of keeping them apart."""
    found, prove = [], reading.like_members
    with monkeypatch.context() as patch:
        patch.setattr(reading, "like_members", lambda *given: found.append(list(prove(*given))) or found[-1])
        merged = sweep(study, trials=0)
        if not any(found):
            return False
        patch.setattr(reading, "like_members", lambda *given: [])
        apart = sweep(study, trials=0)
    for table in ("summary", "distribution"):
        exact = [dict(enumerate(getattr(tables, table)["exact"])) for tables in (merged, apart)]
        assert exact[0] == close(exact[1], absolute=1e-14), study["round"]
    return True


ANY = "pick(m for m in foes if m.hp > 0)"
WEAKEST = "first(m for m in foes if m.hp > 0 by m.hp)"
ALIKE = [
    f"for i in 1..2:;   t = {ANY};   t.hp = hurt(t)",
    f"t = {WEAKEST}; t.hp -= 1; t = first(m for m in foes by -m.hp); t.hp -= d2",
    "for m in foes if m.hp > 0:;   blow = d2;   m.hp -= blow;   gold += m.hp",
    'for me in foes if me.hp > 0 and gold < 2:;   gold += d2;   party("Ann").hp -= me.bite',
    "for me in party + foes if me.hp > 1:;   t = pick(m for m in party + foes if m.team != me.team);   t.hp -= 1",
    f'for me in party + foes if me.hp > 1:;   if me.team == "foes": gold = 2 * gold + 1;   else:;     t = {WEAKEST};'
    "     t.hp -= d2",
    f"t = {ANY}; for i in 1..2:;   t.hp -= d2",
    f"t = {ANY}; t.stunned = 1 - t.stunned; for m in foes:;   m.hp -= m.stunned",
]
TOLD_APART = [
    'foes("Goblin").hp -= 1',
    "t = first(m for m in foes if m.hp > 0); t.hp -= 1",
    "for m in foes:;   gold = 2 * gold + m.hp",
    "for m in foes if gold < 2:;   m.hp -= 1;   gold += 1",
    "for m in foes:;   if d2 == 1: stop;   m.hp -= 1",
    "for m in foes:;   last = m.hp; gold += last",
    "n = 0; for m in foes:;   m.hp -= n;   n = 1",
    "for me in foes:;   me.hp = max(m.hp for m in foes) - 1",
    f"for me in foes if me.hp > 1:;   t = {ANY};   t.hp -= 1",
    "for me in foes if me.hp > gold:;   gold += 1",
    f"t = {ANY}; t.hp = 1; u = {WEAKEST}; gold += t == u",
    f"t = {ANY}; t.stunned = 1; u = {WEAKEST}; gold += u.stunned",
    "side = foes; t = first(m for m in side); t.hp -= 1",
]


@pytest.mark.parametrize("lines", ALIKE)
def test_copies_that_the_rule_cannot_tell_apart(lines, monkeypatch):
    assert is_merged_alike(fight(lines), monkeypatch)


@pytest.mark.parametrize("lines", TOLD_APART)
def test_copies_that_it_can(lines, monkeypatch):
    assert not is_merged_alike(fight(lines), monkeypatch)


def test_a_total_may_read_the_member_that_was_struck(monkeypatch):
    study = fight(f"t = {ANY}; for i in 1..2:;   gold += d2; t.hp -= 1", totals={"left": "t.hp"})
    assert is_merged_alike(study, monkeypatch)
    assert not is_merged_alike(study | {"totals": {"left": 'foes("Goblin").hp'}}, monkeypatch)


def random_lines(rng, members, depth):
    def amount():
        fields = [f"{name}.{field}" for name in members for field in ("hp", "bite")]
        compared = [f"({name} == {rng.choice(members)})" for name in members]
        return rng.choice(["1", "d2", "d2", "gold % 2", "n", "max(m.hp for m in foes)", *fields, *compared])

    for _ in range(rng.randint(1, 3 - depth // 2)):
        who, teams, kind = rng.choice(members), rng.choice(["foes", "party + foes"]), rng.randrange(9 - 4 * (depth > 1))
        if kind < 2:
            yield f"{who}.hp {rng.choice(['-=', '-=', '='])} {amount()}"
        elif kind == 2:
            yield rng.choice([f"gold += {amount()}", f"gold = {amount()}", f"n = {amount()}", "if d3 == 1: stop"])
        elif kind < 5:
            test = rng.choice(["m.hp > 0", "m.hp > 0", f"m.team != {who}.team", f"m != {who}"])
            form = rng.choice(["pick(m for m in {} if {})", "first(m for m in {} if {} by m.hp)"])
            yield f"t = {form.format(teams, test)}"
        else:
            test = rng.choice(["", " if me.hp > 1", " if me.hp > 0 and gold < 2", " if me.hp > gold", " if me != t"])
            over_members = f"for me in {teams}{test}{rng.choice(['', '', ' by me.hp', ' by me.bite'])}:"
            head = rng.choice([over_members, over_members, "for i in 1..2:", f'if {who}.team == "party":'])
            yield head
            inside = ["me", "me", "t"] if head == over_members else members
            yield from (f"  {line}" for line in random_lines(rng, inside, depth + 1 + (head == over_members)))


@pytest.mark.filterwarnings("ignore:.* is set and never read")
def test_random_rounds(monkeypatch):
    rng, merged = random.Random(0), 0
    for _ in range(int(os.environ.get("DICESWEEP_EXAMPLES", "0")) or 12):
        opening = ["n = 0", rng.choice([f"t = {ANY}", 't = party("Ann")'])]
        merged += is_merged_alike(fight("\n".join([*opening, *random_lines(rng, ["t"], 0)])), monkeypatch)
    assert merged >= 3


def test_a_dozen_goblins_have_the_states_of_a_multiset(monkeypatch):
    """There are 455 ways to share 0 to 3 hit points among twelve, in place of 4^12. Each must be hit three times."""
    explorers, graph = [], Explorer.graph
    monkeypatch.setattr(Explorer, "graph", lambda self: explorers.append(self) or graph(self))
    study = {
        "model": "chain",
        "teams": {"foes": {"Goblin": {"copies": 12, "hp": 3}}},
        "round": "for m in foes if m.hp > 0:\n  if d2 == 1: m.hp -= 1",
        "until": {"won": "all(m.hp == 0 for m in foes)"},
        "outputs": ["rounds"],
    }
    longer_than = (1 - (1 - (1 + n + n * (n - 1) // 2) / 2**n) ** 12 for n in range(200))
    assert metric(sweep(study, trials=500), "rounds") == close(sum(longer_than))
    assert explorers[-1].states.count == 455
