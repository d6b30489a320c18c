"""Runs: carrying a plan out, and the folder that is opened, resumed, written and verified for it."""
