"""Explains slips in YAML: text that cannot be read comes in, and the line at fault goes out, with its fix.

Start at `explain.py`. `outline.py` splits the text into entries with no parser, and `indents.py` tries other indents.
"""
