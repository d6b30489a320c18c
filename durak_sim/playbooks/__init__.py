"""Playbooks: their words, and how their lines are read, said and compiled."""
