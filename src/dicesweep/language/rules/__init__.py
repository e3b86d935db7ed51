"""Fits a study's sections together. `WrittenRules` go in, and resolved statements come out.

Start at `written`, which is the rules as they were typed. `roll_reader` and `chain_reader` each read one model's.

    rulebook, settings, definitions, decks, teams  what is in scope before the first roll
    measures, goal, outputs                        what the rule gives, and what its player plays for
    chain, state                                   the resolved `Rule` of a chain, and the layout of its state
    listing                                        the rules as the report shows them
"""
