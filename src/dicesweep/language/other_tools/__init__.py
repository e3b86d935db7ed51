"""What a roll copied from another dice tool means there, written in our notation.

Nothing here decides what a rule means: it only words the spellings that refusals and warnings offer. It works on
text in lower case, since such rolls do not parse. `patterns` finds the dice, `dialects` reads their modifiers as one
tool does, and `spelling` writes those steps our way. `anydice` is a language apart, and `chat` strips what surrounds
a roll.
"""
