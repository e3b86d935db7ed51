# `dicesweep run --slurm`, or in a clone `snakemake --profile profiles/slurm`.
# Needs `pip install '.[slurm]'`, and a folder that every node can see.
# Only `compute` and `tally` jobs are submitted. They declare their own memory and run time.
executor: slurm
jobs: 100
local-cores: 4
latency-wait: 60

# Has dicesweep size its jobs in minutes, not seconds. Copy this to a profile for any other cluster.
resources:
  dicesweep_cluster: 1

# A job that runs out of memory or time is tried once more, with twice as much of both.
retries: 1

# If your site needs them:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: short
