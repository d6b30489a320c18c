"""A module or a package for each question, named after its command."""
