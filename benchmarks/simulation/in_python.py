"""One trial of each game, as a designer might write it. Each gives the score."""

from random import choice, randint, sample


def _dice(count: int, sides: int) -> int:
    return sum(randint(1, sides) for _ in range(count))


def attacks(bonus: int, armour: int) -> int:
    damage = 0
    for _ in range(3):
        roll = randint(1, 20)
        if roll == 20 or (roll > 1 and roll + bonus >= armour):
            damage += _dice(4 if roll == 20 else 2, 6) + 3
    return damage


def duel(knight: int, armour: int) -> int:
    troll = 55
    while knight > 0:
        if (roll := randint(1, 20)) >= 6:
            troll -= _dice(2 if roll == 20 else 1, 10) + 5
        if troll <= 0:
            return 1
        if (roll := randint(1, 20)) == 20 or roll + 7 >= armour:
            knight -= _dice(4 if roll == 20 else 2, 6) + 4
    return 0


def _strike(side: list[int], victim: int, needed: int) -> None:
    if (roll := randint(1, 20)) == 20 or roll >= needed:
        side[victim] -= _dice(4 if roll == 20 else 2, 6) + 3
        if side[victim] <= 0:
            del side[victim]


def fight(hit_points: int, bonus: int) -> int:
    heroes, orcs = [30] * 4, [hit_points] * 4
    while heroes and orcs:
        for _ in heroes:
            if orcs:
                _strike(orcs, orcs.index(min(orcs)), 8)
        for _ in orcs:
            if heroes:
                _strike(heroes, choice(range(len(heroes))), 16 - bonus)
    return not orcs


def challenge(needed: int, passes: int) -> int:
    slips = 3
    while passes and slips:
        if randint(1, 20) >= needed:
            passes -= 1
        else:
            slips -= 1
    return not passes


def count(dice: int, needed: int) -> int:
    return sum(randint(1, 10) >= needed for _ in range(dice))


def keep(dice: int, kept: int) -> int:
    return sum(sorted(randint(1, 10) for _ in range(dice))[-kept:])


def explode(dice: int, sides: int) -> int:
    total = 0
    while dice:
        roll = randint(1, sides)
        total += roll
        dice -= roll != sides
    return total


def reroll(dice: int, needed: int) -> int:
    return sum(randint(1, 6) >= needed or randint(1, 6) >= needed for _ in range(dice))


def deck(lands: int, drawn: int) -> int:
    return sum(card < lands for card in sample(range(60), drawn))


class _Member:
    __slots__ = ("ac", "bonus", "die", "hp", "is_hero", "order", "slots", "to_hit")

    def __init__(self, hp: int, ac: int, to_hit: int, die: int, bonus: int, init: int, slots: int = 0) -> None:
        self.hp, self.ac, self.to_hit, self.die, self.bonus, self.slots = hp, ac, to_hit, die, bonus, slots
        self.order, self.is_hero = randint(1, 20) + init, False


_HEROES = [(28, 18, 5, 8, 3, 1), (21, 16, 4, 6, 2, 0, 2), (21, 15, 5, 10, 3, 3), (16, 12, 5, 10, 0, 2)]


def party(orcs: int, copies: int) -> int:
    heroes = [_Member(*hero) for hero in _HEROES for _ in range(copies)]
    foes = [_Member(13, 14, 4, 8, 2, 2) for _ in range(orcs)]
    for hero in heroes:
        hero.is_hero = True
    order = sorted(heroes + foes, key=lambda member: -member.order)
    while any(hero.hp > 0 for hero in heroes):
        for me in order:
            if me.hp <= 0:
                continue
            if me.slots and (fallen := next((hero for hero in heroes if hero.hp <= 0), None)):
                fallen.hp = randint(1, 8) + 3
                me.slots -= 1
            elif standing := [other for other in (foes if me.is_hero else heroes) if other.hp > 0]:
                target = min(standing, key=lambda other: other.hp) if me.is_hero else choice(standing)
                if (roll := randint(1, 20)) + me.to_hit >= target.ac:
                    target.hp -= randint(1, me.die) + me.bonus + (randint(1, me.die) if roll == 20 else 0)
        if all(foe.hp <= 0 for foe in foes):
            return sum(hero.hp > 0 for hero in heroes)
    return 0
