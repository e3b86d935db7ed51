"""Shows a study's results to people. In come a study and its tables; out go plots, sentences and the report.

`charts` says what a plot holds, and `layout` fits it to a width. `paper` saves that drawing as a file, and `page` puts
it in the report, beside the sentences of `wording`. Start at `charts/describe.py`, or at `page/page.py`.
"""
