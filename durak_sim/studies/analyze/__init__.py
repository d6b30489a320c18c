"""`analyze`: the values of the moves in a position, or the mistakes in a game."""
