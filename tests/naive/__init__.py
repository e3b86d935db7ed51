"""A naive interpreter of studies. It starts from their text, follows the manual, and shares no code with dicesweep.

The solver and the simulation read a rule in the same way, so neither can see it misread. This can. A study goes in, as
the mapping that a config holds, and each cell's results come out as Fractions, found by listing every outcome.

Read it in this order:

    chance      lists every way that a function which rolls dice can turn out
    syntax      turns an expression's text into a tree
    sheets      rows, profiles, members and their fields
    study       reads a study's cells: their axes, constants, definitions and decks
    pools       dice, cards, and the functions of pools
    die_tests   which parts of a test such as `count(p >= 5)` are about each die
    evaluate    what an expression means
    teams       reads a study's teams
    lines       reads and plays the lines of a `round` or a `setup`
    games       what happens in a single roll, and in a round of a chain
    solve       where a game ends, under best play

It expects a valid study, and refuses only what goes wrong in play, such as a division by zero.
"""

from naive.chance import RefusedError, TooLargeError
from naive.solve import solve

__all__ = ["RefusedError", "TooLargeError", "solve"]
