"""Reads the text of a rule or a formula. Text goes in, and a syntax tree comes out, or a message with a caret.

Start at grammar.lark, and then `parser`. The other files word what is wrong.
"""
