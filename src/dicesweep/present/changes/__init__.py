"""Shows what changed between two versions of a game. In come `Changes`; out go a review, `diff.md` and `diff.html`.

Start at `review.py`, which chooses what to say. `phrases.py` words one cell or move, and `charts.py` draws one.
"""
