"""A study comes in, and its tables go out.

`compute` solves and simulates the cells, and `check` holds the one to the other. `formulas` works out what the study
derives from those results, `answers` settles what it asks of them, and `tables` lays them out and writes them. Start
at `aggregate.py`, which puts a study's tables together.
"""
