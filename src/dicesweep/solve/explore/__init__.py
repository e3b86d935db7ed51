"""Finds the states that a chain can reach. A compiled chain comes in, and its `Graph` goes out.

Start at `explorer`, the one breadth-first search that chains with and without choices share. `stopping` decides how
far to go where the states never run out, helped by `lookahead`. `census` shows early that there are too many states,
as `counting` does for decks. `pattern` speeds through long counters, and `refusals` has the words for whatever goes
wrong.
"""
