"""Reads the files that users write. YAML comes out as typed text that knows its line, and spreadsheets as tables.

Start at `document.py` for YAML, and at `tables/` for spreadsheets. Nothing here knows what a key means.
"""
