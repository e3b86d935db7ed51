"""The games that are simulated. Each has the axes `a` and `b`, and its `score` is what the sides must agree on."""

from typing import Any, NamedTuple

TRIALS = 10_000  # in each cell, as by default


class Game(NamedTuple):
    title: str
    a: range
    b: range
    rules: dict[str, Any]
    loop: str = ""  # the name of the plain loops, if it is another game's
    trials: int = TRIALS
    is_new: bool = False  # the last release cannot play it

    def study(self) -> dict[str, Any]:
        return {"model": "single_roll", **self.rules, "grid": {"a": list(self.a), "b": list(self.b)}}


def _party_fight() -> dict[str, Any]:
    """Each of four heroes strikes the weakest orc that stands, and then each orc strikes a hero at random."""
    heroes, orcs, let = [f"hero{n}" for n in range(4)], [f"orc{n}" for n in range(4)], {}
    start = dict.fromkeys(heroes, 30) | dict.fromkeys(orcs, "a")

    def strike(turn: str, striker: str, hits: str, victims: list[str]) -> list[str]:
        let[f"roll_{turn}"] = "d20"
        lands = f"{striker} > 0 and (roll_{turn} == 20 or roll_{turn} + {hits})"
        let[f"harm_{turn}"] = f"(4d6 if roll_{turn} == 20 else 2d6) + 3 if {lands} else 0"
        for place, victim in enumerate(victims):
            let[f"left{place}_{turn}"] = f"max(0, {victim} - harm_{turn}) if aim_{turn} == {place} else {victim}"
        return [f"left{place}_{turn}" for place in range(4)]

    for turn, hero in zip("pqrs", heroes, strict=True):
        let[f"least_{turn}"] = f"min({', '.join(f'({orc} if {orc} > 0 else 999)' for orc in orcs)})"
        let[f"aim_{turn}"] = "".join(f"{n} if {orcs[n]} == least_{turn} else " for n in range(3)) + "3"
        orcs = strike(turn, hero, "6 >= 14", orcs)
    for turn, orc in zip("wxyz", orcs, strict=True):
        standing = [" + ".join(f"({hero} > 0)" for hero in heroes[:count]) for count in range(1, 5)]
        let[f"pick_{turn}"] = f"d(max(1, {standing[3]}))"
        let[f"aim_{turn}"] = " + ".join(f"(pick_{turn} > {so_many})" for so_many in standing[:3])
        heroes = strike(turn, orc, "b >= 16", heroes)
    return {
        "model": "chain",
        "start": start,
        "let": let,
        "step": dict(zip(start, [*heroes, *orcs], strict=True)),
        "until": {"score": "orc0 + orc1 + orc2 + orc3 == 0", "wiped": "hero0 + hero1 + hero2 + hero3 == 0"},
    }


_ATTACKS = {
    "let": {
        "roll": "d20",
        "swing": "(4d6 if roll == 20 else 2d6) + 3 if roll == 20 or roll > 1 and roll + a >= b else 0",
    },
    "measure": {"score": "repeat(3, swing)"},
}
_DUEL = {
    "model": "chain",
    "start": {"knight": "a", "troll": 55},
    "let": {
        "mine": "d20",
        "cut": "(2d10 if mine == 20 else d10) + 5 if mine >= 6 else 0",
        "its": "d20",
        "claw": "(4d6 if its == 20 else 2d6) + 4 if its == 20 or its + 7 >= b else 0",
    },
    "step": {"troll": "max(0, troll - cut)", "knight": "max(0, knight - claw) if troll > cut else knight"},
    "until": {"score": "troll == 0", "lost": "knight == 0"},
}
_DUEL_AS_A_ROUND = {
    **{key: _DUEL[key] for key in ("model", "start", "until")},
    "round": """
mine = d20
if mine >= 6:
  troll = max(0, troll - ((2d10 if mine == 20 else d10) + 5))
its = d20
if troll > 0 and (its == 20 or its + 7 >= b):
  knight = max(0, knight - ((4d6 if its == 20 else 2d6) + 4))
""",
}
_FIGHT_AS_A_ROUND = {
    "model": "chain",
    "teams": {"heroes": {"Hero": {"copies": 4, "hp": 30}}, "orcs": {"Orc": {"copies": 4, "hp": "a"}}},
    "define": {"harm(roll, needed)": "(4d6 if roll == 20 else 2d6) + 3 if roll == 20 or roll >= needed else 0"},
    "round": """
for me in heroes if me.hp > 0:
  target = first(m for m in orcs if m.hp > 0 by m.hp)
  target.hp -= harm(d20, 8)
for me in orcs if me.hp > 0:
  target = pick(m for m in heroes if m.hp > 0)
  target.hp -= harm(d20, 16 - b)
""",
    "until": {"score": "all(m.hp <= 0 for m in orcs)", "wiped": "all(m.hp <= 0 for m in heroes)"},
}
_PARTY = {  # against `a` orcs, with `b` of each hero
    "model": "chain",
    "teams": {
        "heroes": {
            "Fighter": {"copies": "b", "hp": 28, "ac": 18, "to_hit": 5, "die": "d8", "bonus": 3, "init": 1},
            "Cleric": {"copies": "b", "hp": 21, "ac": 16, "to_hit": 4, "die": "d6", "bonus": 2, "spells": 2},
            "Rogue": {"copies": "b", "hp": 21, "ac": 15, "to_hit": 5, "die": "d10", "bonus": 3, "init": 3},
            "Wizard": {"copies": "b", "hp": 16, "ac": 12, "to_hit": 5, "die": "d10", "init": 2},
        },
        "orcs": {"Orc": {"copies": "a", "hp": 13, "ac": 14, "to_hit": 4, "die": "d8", "bonus": 2, "init": 2}},
    },
    "setup": "for m in heroes + orcs: m.initiative = d20 + m.init",
    "round": """
for me in heroes + orcs if me.hp > 0 by -me.initiative:
  patient = first(m for m in heroes if m.hp <= 0)
  if me.spells > 0 and patient:
    patient.hp = d8 + 3
    me.spells -= 1
  else:
    if me.team == "heroes":
      foe = first(m for m in orcs if m.hp > 0 by m.hp)
    else:
      foe = pick(m for m in heroes if m.hp > 0)
    natural = d20
    if natural + me.to_hit >= foe.ac:
      foe.hp -= me.die + me.bonus
      if natural == 20: foe.hp -= me.die
""",
    "until": {"won": "all(m.hp <= 0 for m in orcs)", "wiped": "all(m.hp <= 0 for m in heroes)"},
    "measure": {"score": "sum(m.hp > 0 for m in heroes)"},
}
_CHALLENGE = {
    "model": "chain",
    "start": {"passes": 0, "slips": 0},
    "let": {"passed": "d20 >= a"},
    "step": {"passes": "passes + passed", "slips": "slips + 1 - passed"},
    "until": {"score": "passes == b", "failed": "slips == 3"},
}
_DECK = {"decks": {"deck": {"land": "a", "spell": "60 - a"}}, "let": {"hand": "draw(b, deck)"}}

GAMES = {
    "attacks": Game("three attacks", range(20), range(10, 30), _ATTACKS),
    "duel": Game("a duel", range(30, 60, 3), range(12, 20), _DUEL),
    "fight": Game("four against four", range(20, 40, 2), range(3, 8), _party_fight()),
    "challenge": Game("a skill challenge", range(2, 18), range(3, 11), _CHALLENGE),
    "count": Game("successes in a pool", range(4, 24), range(2, 11), {"measure": {"score": "count((a)d10 >= b)"}}),
    "keep": Game("roll and keep", range(6, 18), range(1, 7), {"measure": {"score": "(a)d10kh(b)"}}),
    "explode": Game("exploding dice", range(3, 15), range(6, 13), {"measure": {"score": "(a)d(b)!"}}),
    "reroll": Game(
        "rerolling failures",
        range(4, 16),
        range(2, 7),
        {"let": {"pool": "(a)d6"}, "measure": {"score": "count(reroll(pool < b) >= b)"}},
    ),
    "deck": Game("a hand of cards", range(16, 28), range(5, 10), _DECK | {"measure": {"score": "hand.land"}}),
    "duel_round": Game("the duel as a round", range(30, 60, 3), range(12, 20), _DUEL_AS_A_ROUND, "duel", is_new=True),
    "fight_round": Game(
        "four against four as a round", range(20, 40, 2), range(3, 8), _FIGHT_AS_A_ROUND, "fight", is_new=True
    ),
    "party": Game("a party against five or seven orcs", range(5, 8, 2), range(1, 2), _PARTY, "", 100_000, is_new=True),
    "army": Game("twenty against twenty", range(20, 21), range(5, 6), _PARTY, "party", 100_000, is_new=True),
}
