"""The networks that play, and learned beliefs about the hidden cards."""
