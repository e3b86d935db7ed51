"""All that knows of Snakemake. In comes a plan; out go the Snakefile's paths and commands, and a run of them.

Start at `snakefile.py`. Only `adapter.py` imports Snakemake or touches its objects. `launch.py` starts it for
`dicesweep run`, and `script.py` is what a rule's command runs.
"""
