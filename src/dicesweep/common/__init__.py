"""Small tools that every layer may use, and that know nothing of dice. Each file stands alone.

Start with `errors`, which is how input is refused. `text` reads what people type, and `writing` words numbers for them.
"""
