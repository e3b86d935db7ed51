"""Proves that a rule cannot tell the copies of a member apart, so that the solver may keep them in sorted order.

Six goblins of 0 to 7 hit points make 262,144 states, but only 1,716 if it does not matter which goblin has which. That
is exact where swapping two copies changes no chance, which makes the chain lumpable. Their order can matter in three
ways:

- A copy is named, as by `foes("Goblin")`, or a player chooses, and must then be told which copy is meant.
- `first` breaks a tie by the order of the list. That is harmless if its key is all that the copies can differ in.
- A loop takes them in order. That is harmless if each one's turn is its own affair, or if all their turns are the same.

The written rules come in, and the `LikeMembers` go out. Start at `proof`, which goes through the lines, noting what
each reads and sets (abstract interpretation). `expressions` does so for one expression. In any doubt the copies are
kept apart, which only costs time.
"""
