"""`sweep`: one pairing over a grid of values."""
