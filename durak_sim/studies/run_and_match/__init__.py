"""`run` and `match`: single rounds or whole matches of one line-up."""
