"""`ablate`: what each part of a player is worth."""
