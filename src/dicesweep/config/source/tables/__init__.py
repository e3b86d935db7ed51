"""Reads spreadsheets as people keep them: a text file or a workbook comes in, and a table of clean text goes out.

Start at `files.py`. It gets a file's rows from `delimited.py` or `workbook.py`, and `table.py` finds their header.
`survey.py` says why a workbook is looked over first, which `xlsx.py`, `ods.py` and `xls.py` do for each format.
"""
