"""Writes a game of twelve studies, with shared rules and a made-up bestiary of any length."""

import csv
from pathlib import Path
from random import Random

import xlsxwriter

COLUMNS = 40
CLASSES = ("Warden", "Trapper", "Kindler")
LEVELS = 20

RULES = """
constants: {crit_on: 20, dread: 1.5}
sheets:
  heroes: {file: heroes.csv, key: [class, level]}
  monsters: BESTIARY
define:
  hits(roll, me, target): roll >= crit_on or roll + me.to_hit >= target.armour
  wound(roll, me): me.bonus + (repeat(2, me.dice) if roll >= crit_on else me.dice)
  blow(roll, me, target): wound(roll, me) if hits(roll, me, target) else 0
  turn(me, target): repeat(me.attacks, blow(d20, me, target))
"""
# Three studies have a cell for each row, three pick rows with `where`, one rolls for a row, and the rest name one.
STUDIES = """
include: [rules.yaml]
trials: 1000
studies:
  accuracy:
    model: single_roll
    grid: {monster: monsters}
    constants: {hero: 'heroes("Warden", monster.level)'}
    measure: {hit: 'hits(d20, hero, monster)'}
    plots: {}
  threat:
    extends: accuracy
    measure: {hit: 'turn(monster, hero)'}
    plots: {}
  dodging:
    model: single_roll
    grid: {monster: monsters}
    measure: {dodged: chance(monster.dodge)}
    plots: {}
  undead:
    model: single_roll
    grid: {monster: monsters, class: heroes.class}
    where: monster.kind == "undead" and monster.level <= 2
    constants: {hero: 'heroes(class, monster.level)'}
    measure: {damage: 'floor(dread * turn(hero, monster))'}
    plots: {}
  beasts:
    extends: undead
    where: monster.kind == "beast" and monster.level == 3
    plots: {}
  first_fights:
    model: chain
    grid: {monster: monsters}
    where: monster.level == 1 and monster.kind == "beast"
    constants: {hero: 'heroes("Warden", 1)'}
    start: {mine: hero.hp, theirs: monster.hp}
    step: {mine: 'mine - turn(monster, hero)', theirs: 'theirs - turn(hero, monster)'}
    until: {win: theirs <= 0, lose: mine <= 0}
    plots: {}
  ambush:
    model: single_roll
    sheets: {numbered: {file: BESTIARY, key: number}}
    grid: {level: 1..5}
    let: {monster: numbered(d100)}
    measure: {bite: 'turn(monster, heroes("Trapper", level))'}
  damage:
    model: single_roll
    grid: {class: heroes.class, level: 1..20}
    constants: {hero: 'heroes(class, level)', monster: monsters("Monster 7")}
    measure: {damage: 'turn(hero, monster)'}
  keen:
    extends: damage
    grid: {level: 10, crit_on: [20, 19]}
    baseline: {crit_on: 20}
  wounds:
    extends: damage
    measure: {damage: 'turn(monster, hero)'}
  duel:
    extends: first_fights
    grid: [{level: 1..3}]
    where: level > 0
    constants: {hero: 'heroes("Kindler", level)', monster: monsters("Monster 21")}
  stealth:
    model: single_roll
    grid: {skill: 0..10}
    measure: {unseen: d20 + skill >= monsters("Monster 1").notice}
"""


def _monster(number: int) -> dict[str, object]:
    random, level = Random(number), 1 + (number - 1) % LEVELS
    row: dict[str, object] = {
        "Name": f"Monster {number}",
        "Notice": 10,
        "Number": number,
        "Level": level,
        "Kind": random.choice(["beast", "undead", "spirit", "giant", "swarm"]),
        "HP": 5 * level + random.randint(1, 9),
        "Armour": random.randint(10, 20),
        "To Hit": random.randint(2, 9),
        "Attacks": random.randint(1, 3),
        "Dice": f"{random.randint(1, 3)}d{random.choice([4, 6, 8, 10])}",
        "Bonus": random.randint(0, 5),
        "Dodge": f"{5 * random.randint(0, 8)}%",
    }
    for column in range(len(row), COLUMNS):
        value = random.randint(1, 9999)
        row[f"Extra {column}"] = value if column % 3 else f"It was seen {value} times, mostly at night."
    return row


def _hero(name: str, level: int) -> dict[str, object]:
    place = CLASSES.index(name)
    numbers = {"HP": 8 + 4 * level, "Armour": 16 - place, "To Hit": 4 + level // 3, "Attacks": 1 + level // 8}
    return {"Class": name, "Level": level, **numbers, "Dice": f"d{6 + 2 * place}", "Bonus": 1 + level // 4}


def write_sheet(path: Path, rows: list[dict[str, object]]) -> None:
    table: list[list[object]] = [[*rows[0]], *([*row.values()] for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
        return
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for number, cells in enumerate(table):
            sheet.write_row(number, 0, cells)


def monsters(count: int) -> list[dict[str, object]]:
    return [_monster(number) for number in range(1, count + 1)]


def write_game(folder: Path, bestiary: str, rows: int) -> None:
    """Write the config, its rules and its two sheets. `bestiary` is the name of a .csv or .xlsx file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (("config.yaml", STUDIES), ("rules.yaml", RULES)):
        (folder / name).write_text(text.replace("BESTIARY", bestiary), encoding="utf-8")
    write_sheet(folder / "heroes.csv", [_hero(name, level) for name in CLASSES for level in range(1, LEVELS + 1)])
    write_sheet(folder / bestiary, monsters(rows))
