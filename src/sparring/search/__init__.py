"""Players that look ahead, for any game and any scorer. `player.searching` makes them."""
