"""Best play for a rule with choices. The rule and its goal come in, and a policy and the outputs under it go out.

The game is a Markov decision process or, with an opponent, a turn-based stochastic game. Start at `solver`, which leads
through these steps:

1. `solve.rolls.choices` cuts the round at its choices. `game` makes each a stage that leads to all of its `options`.
2. The explorer of ordinary chains lists all that any play can reach. `decisions` says who moves at each node, and
   `payoffs` what each end is worth.
3. `induction` works back from the ends: a roll is worth the mean of its outcomes, and a choice its best option. Where
   nodes lead back to one another that has no place to begin, so `iteration` improves a policy until it is the best,
   and `evaluation` solves the equations of each policy on the way.
4. `strategy` reads off the best option in each situation. Of equally good options the first is taken, unless the game
   would then never end: `iteration` sees to that, and `ties` to an opponent who could stall by taking another.
5. With only the best options left, the rule is an ordinary chain, which gives every output.

`turns` makes a large game's graph smaller, and can be left until last. `rows` lists a policy for its reader, in the
form that `table` declares.

    stage      one roll or one choice of a round
    position   the numbers that are carried into a stage. Before a round's first stage, that is a state
    situation  a position at a choice
    node       a position, or an end of the game, as the graph numbers it
    move       an edge of the graph: one outcome of a roll, or one option of a choice
    pick       the option that is taken: a number, or the number of a hand
    noise      the size of a typical payoff, where gains and losses can cancel. Rounding errors are measured against it
"""
