"""One module a named player, with `GAMES` (those it plays; empty for all) and `create(game)`."""
