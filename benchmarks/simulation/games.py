"""The games that are simulated. Each has the axes `a` and `b`, and its `score` is what the sides must agree on."""

from typing import Any, NamedTuple

TRIALS = 10_000  # in each cell, as by default


class Game(NamedTuple):
    title: str
    a: range
    b: range
    rules: dict[str, Any]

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
_DECK = {"decks": {"deck": {"land": "a", "spell": "60 - a"}}, "let": {"hand": "draw(b, deck)"}}

GAMES = {
    "attacks": Game("three attacks", range(20), range(10, 30), _ATTACKS),
    "duel": Game("a duel", range(30, 60, 3), range(12, 20), _DUEL),
    "fight": Game("four against four", range(20, 40, 2), range(3, 8), _party_fight()),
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
}
