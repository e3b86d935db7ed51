"""Reads what to draw. A study and its `plots` come in, and checked plots go out, for `present` to draw.

Start at `read_plot.py`. For a study that names no plots, `auto_plots.py` chooses them from its axes.
"""
