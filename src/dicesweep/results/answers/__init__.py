"""A study's results come in, and the answers to its questions go out, as table rows and as sentences.

Start at `find.py`, whose winners `sentences.py` words. `policy_words.py` words best play.
"""
