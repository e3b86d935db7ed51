"""The notation in which rules are written. Their text goes in, and checked `statements` made of `terms` come out.

Nothing here rolls a die or works out a chance: `solve` and `simulate` do that. Start at `terms`, and then `resolve`.

    syntax       parses one expression into a `tree`
    resolve      gives each name and call of a tree its meaning, by the table in `functions`
    values       says how fractions, words, rows and members are kept as whole numbers
    rounds       turns the lines of a `round` into statements
    rules        fits a study's sections together into one rule
    formulas     checks the formulas that are worked out from results
    warnings     finds what is allowed, but unlikely to be meant
    other_tools  recognises the notation of other dice tools, to say what to write here
"""
