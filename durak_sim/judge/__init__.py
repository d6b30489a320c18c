"""The one piece of code that gives a move its value."""
