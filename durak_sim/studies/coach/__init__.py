"""`coach`: a player's mistakes."""
