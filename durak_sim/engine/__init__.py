"""The compiled drivers, which play many games by the rules and count their results."""
