"""Draws with matplotlib. In comes a chart; out go a `Figure` and the files in `plots/`. Start at `save.py`."""
