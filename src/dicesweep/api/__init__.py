"""The public Python names. In come configs as paths or mappings, and DataFrames; out go DataFrames and figures.

All of it runs in the caller's process, and writes no results folder. Start at `game.py`, whose studies are the `Sweep`s
of `study.py`. This is the only part of dicesweep that uses pandas, and `frames.py` converts to and from it.
"""
