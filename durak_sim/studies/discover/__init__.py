"""`discover`: the search for a playbook's lines, and their test."""
