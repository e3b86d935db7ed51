"""`dicesweep diff`. In come a config and what to compare it with; out come the `Changes`, and their files.

Start at `session.py`. `versions.py` reads the old version, `git.py` fetches its files, and `tables.py` computes what
neither version has yet.
"""
