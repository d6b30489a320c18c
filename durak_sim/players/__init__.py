"""Each kind of player behind one interface, and the specs that name them."""
