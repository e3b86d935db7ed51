"""Draws a plot spec from the tables of its study. No figure has code of its own."""
