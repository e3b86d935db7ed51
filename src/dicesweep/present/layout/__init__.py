"""Gives each mark and word of a chart its place. In come a `Chart` and a width; out goes a `Drawing` of plain shapes.

The files in `plots/` and the report's charts are the same layout, at different widths. Start at `arrange.py`.
"""
