"""Gives each mark and word of a chart its place. In comes a `Chart`; out goes a drawing, measured in inches.

Start at `arrange.py`.
"""
