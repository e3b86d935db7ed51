"""Carries out tasks. In come a task and a results folder; out go that task's files, or a `JobError`.

Start at `execute.py`, which calls the task's function in `actions.py`. `parent.py` and `child.py` do that in other
processes, and `schedule.py` hands them a whole plan.
"""
