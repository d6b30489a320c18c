"""What a player is shown: the View, and the same as a Turn, as plain integers and as numbers for a network."""
