"""Says what a plot holds. In come a plot's spec and the tables; out goes a `Chart` of values, words and colours.

Start at `describe.py`. It reads the `points`, sorts them into `slots`, and hands them to one of the `kinds`.
"""
