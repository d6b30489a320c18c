"""`play`: a person against any players, with saved games and coaching."""
