"""A formula's syntax tree comes in, and goes out with each name and call resolved to one of `terms.py`.

A formula is arithmetic on a study's results, and rolls no dice. Start at `resolver.py`.
"""
