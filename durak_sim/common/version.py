__version__ = "1.4.0"
FORMAT = 1  # of results, experiment files and run folders
