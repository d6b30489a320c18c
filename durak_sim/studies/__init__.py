"""One file for each question. A study asks for jobs, and turns their tallies into a result."""
