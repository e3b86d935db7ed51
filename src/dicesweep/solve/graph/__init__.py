"""Absorbing Markov chains. Numbered nodes and their moves come in, and expected visits and values go out.

Start at `graph`, which says what the nodes are. `components` puts the strongly connected components in order, for
chains with and without choices. `markov` goes through them, forwards for visits and backwards for values, and solves
each loop by `elimination` or, if it is vast, as `loops` decides. `numbering` gives each state its number.
"""
