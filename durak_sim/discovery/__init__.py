"""The parts of the search for a playbook's lines: what is played, and how lines are proposed."""
