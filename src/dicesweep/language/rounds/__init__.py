"""A chain's `round` and `setup`: lines that happen in order. Their text goes in, and `statements` come out.

Start at `unroller`.

    parser       text to `lines`, or a message about one of them
    unroller     writes loops out, and turns each `if` into a guard on its lines
    assignments  the lines that set something
    writer       gathers the statements that those two make
    names        what a round's own names hold, where its ways part and meet again
    piles        the cards in decks and piles, as counts in the state
    slips        warnings about lines that are allowed, but unlikely to be meant
"""
