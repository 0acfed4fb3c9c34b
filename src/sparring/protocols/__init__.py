"""The engine's side of UGI, and the clock that a game's own protocols share with it."""
