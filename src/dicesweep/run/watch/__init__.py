"""`dicesweep watch`. In comes each save of a config; out go up-to-date results, and a page that follows them.

Start at `session.py`, which reads each save. `update.py` does the work, and `server.py` serves the page.
"""
