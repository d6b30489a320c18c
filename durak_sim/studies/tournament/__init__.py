"""`tournament`: leagues and gauntlets."""
