"""`review`: where a player loses its score."""
