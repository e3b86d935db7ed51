"""A study's sheets and profiles. Its `sheets` go in as they were typed, and tables that rules can look into come out.

Start at `sheet`. `read_sheets` reads the key, `fields` gives one cell its value, and `usage` says what is wrong or
missing in the cells that a study turns out to use.
"""
