"""Guesses at the hidden cards: deals that could have happened, each as likely as the play so far makes it."""
