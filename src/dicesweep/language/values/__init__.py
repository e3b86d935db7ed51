"""The kinds of value that a rule can hold, and how each is kept as whole numbers. Terms go in, and terms come out.

The solver and the simulation know only whole numbers and pools. So a fraction is a numerator and a denominator
(`ratios`), a word is its place in a vocabulary (`words`), and a row of a sheet is its number (`rows`). Start at
`shapes`, which tells them apart.
"""
