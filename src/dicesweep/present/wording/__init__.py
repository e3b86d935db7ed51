"""Puts a study into words. In come the study and its tables; out go plain sentences. Start at `findings.py`."""
