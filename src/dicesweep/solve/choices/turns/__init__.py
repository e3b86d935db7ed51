"""Best play for a stretch of a round that goes the same way in many states, so that it need not be listed for each.

Throwing five dice and rerolling some of them twice has 1,680 positions and 19,000 moves, whatever the score. Only what
is then done with the dice depends on the state. Such a stretch is called a *turn* here. It is listed once, and in the
game's graph it is a single stage, which leads from a state straight to each state that can follow.

A rule that is cut at its choices comes in, and that stage goes out. Start at `plan`, which divides the rule between the
state and the turn. `table` lists the turn, and `relevance` merges the ways to end it that cannot differ. `batch` plays
it for many states at once, and `stage` joins it to the game.

It only saves time and memory. It cannot serve a game whose states can recur, nor one whose turn differs in too many
states. Then `UnsuitedError` is raised, and the solver lists every move instead.
"""
