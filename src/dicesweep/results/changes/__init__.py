"""Says what changed between two versions of a game. In come the tables of each; out come `Changes`, and their table.

Start at `compare.py`. `cells.py` matches the two versions' cells, and `noise.py` tells a move from rounding and chance.
"""
