"""What any program needs, and all other folders use: errors, files, processes, typed values and sentences."""
