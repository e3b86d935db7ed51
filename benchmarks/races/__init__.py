"""The rules that are timed in Python. Start reading at `catalogue`, which lists them with their numbers.

Each side has a module of its own, so that its process imports no other side's library. Functions of the same name
answer the same question. A grid's arguments are its axes, and its answers come in the order of their product.
"""
