"""Rows come in, and the tables' files go out: parquet, CSV and Excel.

Start at `layout.py`, which has each table's columns and metadata.
"""
