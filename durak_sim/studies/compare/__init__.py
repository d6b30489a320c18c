"""`compare`: which of two strategies is the better, with no more games than that takes."""
