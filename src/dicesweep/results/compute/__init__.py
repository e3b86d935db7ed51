"""Some cells of a study come in, and their rows of `summary` and `distribution` go out.

Start at `compute.py`. A large study is split into `jobs`, each of which stores its rows as `shards`. Where one cell has
too many trials for a job, they are split into `shares`.
"""
