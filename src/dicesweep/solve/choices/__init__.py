"""Best play for a rule with choices. The rule and its goal come in, and a policy and the outputs under it go out.

The game is a Markov decision process or, with an opponent, a turn-based stochastic game. Start at `solver`, which leads
through these steps:

1. `game` cuts the round at its choices. Each becomes a stage that leads to every one of its `options`.
2. The explorer of ordinary chains lists all that any play can reach. `decisions` says who moves at each node, and
   `payoffs` what each end is worth.
3. `induction` works back from the ends: a roll is worth the mean of its outcomes, and a choice its best option. Where
   nodes lead back to one another that has no place to begin, so `iteration` improves a policy until it is the best,
   and `evaluation` solves the equations of each policy on the way.
4. `strategy` reads off the best option in each situation. `ties` sees to it that equally good options end the game.
5. With only the best options left, the rule is an ordinary chain, which gives every output.

`rows` lists a policy for its reader, in the form that `table` declares.
"""
