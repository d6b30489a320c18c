"""The network, its training, and learned beliefs about the hidden cards."""
