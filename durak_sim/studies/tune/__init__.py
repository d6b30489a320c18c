"""`tune`: the best values for a strategy's parameters."""
