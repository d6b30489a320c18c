"""Games for Python to step: one at a time, many at once, and as environments of Gymnasium and PettingZoo."""
