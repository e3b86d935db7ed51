# Lanternfall is a small game to copy from. Its numbers are in heroes.csv and monsters.csv, its rules are in
# rules.yaml, and this file asks the questions.
#
# Leave `dicesweep watch` running, and save any of the four. Or try a change without making it:
#   dicesweep diff --set crit_on=19

title: Lanternfall
notes: Three kinds of hero carry a light across the marsh.
include: [rules.yaml]

studies:

  accuracy:
    model: single_roll
    title: Hitting each monster, at level 1
    grid:
      class: heroes.class           # each value in that column
      monster: monsters             # each row of that sheet
    constants:
      hero: heroes(class, 1)        # one row, by its key
    measure:
      hit: hits(d20, hero, monster) and not chance(monster.dodge)
    expect:                         # a run fails if one of these is broken, and says where
      no_sure_things: 40% <= hit <= 80%
    plots:
      accuracy: {kind: bar, x: monster, y: hit, color: class}

  damage:
    model: single_roll
    title: Damage in a turn, against a Mire Rat
    grid:
      class: heroes.class
      level: 1..4
    constants:
      hero: heroes(class, level)
      monster: monsters("Mire Rat")
    measure:
      damage: hero_turn(hero, monster)
    expect:
      no_class_runs_away: max(damage over class) <= 1.65 * min(damage over class)
      every_level_pays: damage >= 1.1 * previous(damage over level)
    plots:
      damage: {kind: line, x: level, y: damage, color: class}

  keen_edge:
    extends: damage                 # the same study, but for what follows
    title: What a wider critical range adds, at level 4
    grid:
      level: 4
      crit_on: [20, 19, 18]         # an axis takes the place of the constant
    baseline: {crit_on: 20}
    plots:
      keen_edge: {kind: bar, x: class, y: damage, color: crit_on}

  bestiary:
    model: single_roll
    title: Damage in a turn against each monster, at its own level
    grid:
      class: heroes.class
      monster: monsters
    constants:
      hero: heroes(class, monster.level)
    measure:
      damage: hero_turn(hero, monster)
    derive:
      turns_to_kill: monster.hp / damage
    expect:
      no_slog: turns_to_kill <= 4.5
    plots:
      bestiary: {kind: heatmap, x: class, y: monster, fill: damage}

  duel:
    model: chain
    title: One hero against one monster
    notes: The hero strikes first.
    grid:
      class: heroes.class
      level: 1..4
      monster: monsters
    where: monster.level <= level   # leaves out the hopeless fights
    constants:
      hero: heroes(class, level)
    start:
      hero_hp: hero.hp
      monster_hp: monster.hp
    round: |                        # its lines happen in order, again and again until one side falls
      monster_hp -= hero_turn(hero, monster)
      if monster_hp > 0:
        hero_hp -= monster_turn(monster, hero)
    until:
      win: monster_hp <= 0
      lose: hero_hp <= 0
    outputs: [win, rounds]
    expect:
      heroes_are_favoured: win >= 55%
      every_class_has_its_day: any(win == max(win over class) over level, monster)
    plots:
      duel: {kind: heatmap, x: level, y: monster, fill: win, col: class}

  party_fight:
    model: chain
    title: A new party against a pack of Mire Rats
    notes: The fastest act first. Heroes strike the most wounded rat, and rats bite a hero at random.
    grid:
      rats: 2..4
    teams:                          # each member starts from a row, and keeps its own hit points
      party:
        Warden: heroes("Warden", 1)
        Trapper: heroes("Trapper", 1)
        Kindler: heroes("Kindler", 1)
      pack:
        Rat: {from: monsters("Mire Rat"), copies: rats}
    round: |
      for me in party + pack if me.hp > 0 by -me.speed:
        if me.team == "party":
          target = first(m for m in pack if m.hp > 0 by m.hp)
          target.hp = max(0, target.hp - hero_turn(me, target))
        else:
          target = pick(m for m in party if m.hp > 0)
          target.hp = max(0, target.hp - monster_turn(me, target))
    until:
      win: all(m.hp == 0 for m in pack)
      wipe: all(m.hp == 0 for m in party)
    measure:
      nobody_falls: all(m.hp > 0 for m in party)
    outputs: [win, nobody_falls, rounds]
    expect:
      a_rat_each_is_safe: rats > 3 or win >= 95%
    plots:
      party_fight: {kind: bar, x: rats, y: [win, nobody_falls]}

  ambush:
    model: single_roll
    title: The first bite of a wandering monster
    grid:
      class: heroes.class
      level: 1..4
    constants:
      hero: heroes(class, level)
    let:
      monster: monsters(wandering(d6))    # a row that is rolled for
    measure:
      bite: monster_turn(monster, hero)
      bloodied: bite >= 50% * hero.hp
    plots:
      ambush: {kind: line, x: level, y: bloodied, color: class}
