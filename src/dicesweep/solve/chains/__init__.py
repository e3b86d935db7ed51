"""A chain's outputs. Its explored graph comes in, and a distribution for each name that is `wanted` goes out.

Start at `solution`. `timing` finds the round in which a game ends, and `window` speeds that up for a long chain.
`totals` finds what its rounds add up to, `starts` solves cells that differ only in where they start, and `long_run`
solves a chain that never ends.
"""
