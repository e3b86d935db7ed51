"""The kinds of value that a rule can hold, and how each is kept as whole numbers. Terms go in, and terms come out.

The solver and the simulation know only whole numbers and pools. So a fraction is a numerator and a denominator
(`ratios`), a word is its place in a vocabulary (`words`), and a row of a sheet or a member of a team is its
number (`rows`, `teams`). Start at `shapes`, which tells them apart. `possible`, `cards` and `sizes` say what can be
known of a value before it is rolled.
"""
