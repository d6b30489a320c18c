__version__ = "1.3.0"
FORMAT = 1  # of results, experiment files and run folders
