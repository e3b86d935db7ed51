"""A resolved formula and a study's rows come in, and the formula's value in each cell goes out.

Start at `floats.py`, which evaluates a formula on a `window` of cells, and looks `across` the others where it
must. `fractions.py` and `intervals.py` do the same in exact fractions, and in a simulation's intervals. `derive.py`
turns the values into rows.
"""
