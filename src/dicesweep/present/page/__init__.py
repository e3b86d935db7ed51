"""Makes the report. In come the studies and their tables; out goes one HTML file that needs no network.

Start at `page.py`. The templates, the style sheet and the scripts are in `assets/`.
"""
