"""The work that `benchmark.py` times: dicesweep through its public `sweep()`, tables and all, and its peers."""
