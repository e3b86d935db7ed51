"""A study's results come in, and the answers to its questions go out, as table rows and as sentences.

Start at `find.py`, whose winners `sentences.py` words, or at `expect.py`, whose worst cells `misses.py` words and whose
stored verdicts `verdicts.py` reads. `policy_words.py` words best play.
"""
