"""The race to 10,000 between two players.

`turns` plays many turns backwards, given what banking and busting are worth. `finish` says what they are worth past
the goal, and `scores` everywhere else. `positions` answers from there, `check` tests the play, and `play` simulates it.
"""
