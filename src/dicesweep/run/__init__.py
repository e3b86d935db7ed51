"""Runs a config. In comes a validated `Config`; out goes a results folder of tables, plots and a report.

Start at `plan/`, which lists the tasks. `workers/` carries them out, and `store/` keeps their files. `snakemake/` and
`watch/` each decide which task runs when.
"""
