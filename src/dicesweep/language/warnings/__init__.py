"""Finds the rules that are accepted, but probably not what was meant. Rules go in, and a `Doubt` comes out for each.

`spellings` looks at the text of one expression, and `surprises` at when a whole rule rolls its names.
"""
