# The rules of Lanternfall. Each is written once, and every study that uses it follows an edit.

constants:
  crit_on: 20    # a d20 that shows this or more always hits, and its dice are rolled twice
  dread: 1.5     # damage is multiplied by this, if the target fears the attacker's element

sheets:          # a column such as "To Hit" is read as me.to_hit
  heroes: {file: heroes.csv, key: [class, level]}   # heroes("Warden", 2) is one row
  monsters: monsters.csv                            # the first column is the key: monsters("Mire Rat")

define:          # `me` and `target` are rows, of either sheet
  hits(roll, me, target): roll >= crit_on or roll + me.to_hit >= target.armour
  wound(roll, me): me.bonus + (repeat(2, me.dice) if roll >= crit_on else me.dice)
  blow(roll, me, target): wound(roll, me) if hits(roll, me, target) else 0

  # Only monsters dodge, and only monsters are afraid.
  feared(damage, hero, monster): floor(damage * dread) if monster.fears == hero.element else damage
  strike(hero, monster): 0 if chance(monster.dodge) else feared(blow(d20, hero, monster), hero, monster)

  # The damage of one whole turn.
  hero_turn(hero, monster): repeat(hero.attacks, strike(hero, monster))
  monster_turn(monster, hero): repeat(monster.attacks, blow(d20, monster, hero))

  # A table, for a d6: what is met on the causeway at night.
  wandering:
    1..3: Mire Rat
    4..5: Wick Moth
    6: Peat Walker
