"""A chain's `round` and `setup`: lines that happen in order. Their text goes in, and `statements` come out.

parser    text to `lines`, or a message about one of them
unroller  lines to statements: start here. Loops are written out, and each `if` becomes a guard on its lines
names     what a round's own names hold, where its ways part and meet again
piles     the cards in decks and piles, as counts in the state
slips     warnings about lines that are allowed, but unlikely to be meant
"""
