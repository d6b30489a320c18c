"""A file for each question, named after its command, and the searches and reports that they draw on."""
