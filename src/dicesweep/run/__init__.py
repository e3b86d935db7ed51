"""What the Snakemake workflow runs on: the plan of tasks, and the results folder that they write to."""
