"""Reads and checks one study. Its keys go in as they were typed, and a `Study` comes out.

Start at `read_study`.
"""
