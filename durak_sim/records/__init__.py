"""Games and positions as people and programs write them down."""
