"""Carrying studies out: the Python functions, plans, run folders in use, verify and bench."""
