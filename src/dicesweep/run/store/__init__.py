"""Keeps the results folder. In come a task's finished files; out goes the answer to "is this task up to date?".

Start at `folder.py`. `layout.py` names every file.
"""
