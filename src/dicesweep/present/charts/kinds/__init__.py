"""A file for each `kind` of plot. In come a plot's points, sorted into slots; out goes a `Chart`.

Start at `stacked.py`, the shortest. `tiles.py` and `references.py` hold what several kinds share.
"""
