"""A resolved formula and a study's rows come in, and the formula's value in each cell goes out.

Start at `floats.py`, which evaluates a formula on a `window` of cells. `derive.py` turns the values into rows.
"""
