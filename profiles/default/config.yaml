# Snakemake reads this by itself, since it stands beside the Snakefile.

# dicesweep takes a lock that dies with its run, so after a crash the plain command carries on.
nolock: true
rerun-incomplete: true

# Receipts decide what is out of date (see docs/architecture.md). Snakemake's other triggers would only add reruns.
rerun-triggers: mtime

# Jobs are short and alike, so an optimising scheduler costs more than it saves.
scheduler: greedy
