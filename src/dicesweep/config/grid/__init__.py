"""A study's cells. Its `grid` goes in as it was typed, and a `Grid` comes out.

Start at `grid` for what an axis, a block and a grid are, and then at `read_grid`.
"""
