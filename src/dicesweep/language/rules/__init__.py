"""Fits a study's sections together. `WrittenRules` go in, and resolved statements come out.

Start at `written`, which is the rules as they were typed. `roll_reader` and `chain_reader` each read one model's.
"""
