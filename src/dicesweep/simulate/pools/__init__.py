"""Dice and cards that can be told apart, with a column for each trial. Numbers go in, and hands or numbers come out.

Start at `hands`. `throwing` rolls a dice term, `cards` deals from decks, and `ranking` does the pool functions. `tools`
holds what they all share.
"""
