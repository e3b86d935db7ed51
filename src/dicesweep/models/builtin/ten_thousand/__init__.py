"""The dice game 10,000 and its relatives, Farkle and Zilch, as three models: a `throw`, a `turn`, and the `race`.

Start at `scoring`, which says what dice are worth, and `hands`, which lists every throw. `best_turn` finds how to play
a turn, `banked` what that brings in, and `advice` reads it off for a player.
"""
