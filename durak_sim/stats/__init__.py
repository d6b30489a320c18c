"""From integer tallies to estimates with intervals."""

OPEN = 10**6  # stands for the end of an interval of ratings that the games do not bound
