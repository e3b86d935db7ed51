"""Puts each study together from what a game shares, before it is read.

A config as it was typed comes in. Each study goes out as if all that it uses had been typed in it, with every entry
still knowing its own file and line. Start at `assemble.py`, which takes the steps in order.
"""
