"""Telling one player's code from another's, and from its own earlier versions."""
