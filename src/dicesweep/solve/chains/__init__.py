"""A chain's outputs. Its explored graph comes in, and a distribution for each name that is `wanted` goes out.

Start at `solution`. `timing` finds the round in which a game ends, and `window` speeds that up for a long chain.
`starts` solves cells that differ only in where they start.
"""
