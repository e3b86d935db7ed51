"""Makes a study's model and cells. Its rules, constants, sheets and grid go in as they were typed.

Start at `setup`. `used_fields` and `check_cells` then look for what would go wrong in a job.
`formula_constants` works out the constants that formulas use.
"""
