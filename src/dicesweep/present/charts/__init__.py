"""Plots, in stages: `points` from the tables, a plain `chart` of marks and scales, then `paper`."""
