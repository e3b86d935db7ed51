"""Writes Markdown. In comes a user's text; out it goes as text, whatever signs it holds. Start at `text.py`."""
