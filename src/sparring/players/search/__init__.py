"""Players that look several plies ahead, for any game and any scorer."""
