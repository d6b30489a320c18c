"""What is to be played, and the tallies that it came to."""
