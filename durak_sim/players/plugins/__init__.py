"""What users write, as strategies and bots, and the loading of their files."""
