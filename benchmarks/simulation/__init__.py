"""Times the simulation of some typical games, beside a plain Python loop (the floor) and a C loop (the limit).

Start at `games`, which has each one's study. `in_python.py` and `in_c.c` play the same games, and `sides` is what the
timed processes call.
"""
