"""Makes a rule's statements quick to run. A `Request` goes in, and a `Routine` that plays a batch of trials comes out.

Read it in this order:

    instructions  a flat list of simple operations, each with a register for its result
    translator    turns statements and terms into instructions, once for many cells
    alike         finds terms that do the same work, as for each member of a team, so that a table does it once
    routine       runs the instructions: basic blocks of cheap ones, and between them the terms for the roller
    blocks        keeps a block's steps for as long as its inputs stay within their bounds
    operations    writes one instruction's steps, with the help of `arithmetic` and `tables`
    dice          the totals of numbered dice, which are rolled only where they are needed
    steps         the calls of NumPy that a block comes down to
"""
