"""Plans a run. In comes a `Config`; out go its tasks, each with a hash of all that decides its files.

Start at `plan.py`. `tasks.py` says what each kind of task is told.
"""
