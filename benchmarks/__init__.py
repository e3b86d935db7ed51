"""Times dicesweep against its peers, or against another checkout of itself. Run it with `python -m benchmarks`.

Only dicesweep's public functions and commands are used, so any release can be timed. Start reading at `__main__`.
`races`, `simulation` and `workflow` list the work, `timing` runs it in new processes, and `tables` prints it for
docs/performance.md.
"""
