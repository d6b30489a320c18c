"""From integer tallies to estimates with intervals."""
