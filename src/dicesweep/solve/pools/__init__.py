"""Pools of dice, and the questions that can be asked of them.

A pool is a `source` of dice, or one that `changes` or `remakes` other pools. The `dealer` goes through the faces in
order, asks each source how many of its dice show the next one, and lets each question keep what it needs of that.
`answering` takes a quicker way wherever there is one.
"""
