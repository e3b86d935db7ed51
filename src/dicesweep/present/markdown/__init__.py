"""Writes Markdown. In come studies and their tables; out goes `report.md`. Start at `report.py`."""
