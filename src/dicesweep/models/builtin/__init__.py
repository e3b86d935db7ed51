"""Games whose rules are written in Python. A cell's parameters come in, and its distributions and trials go out.

Each is a `Model`. Start at `swap`, which is the shortest.
"""
