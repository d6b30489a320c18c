"""Charts as matplotlib figures. Each kind has a file, and `drawing.py` puts a title and a caption round it."""
