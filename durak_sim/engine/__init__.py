"""The compiled game: cards, deals, the state machine, the View and search. No I/O but its own cache."""
