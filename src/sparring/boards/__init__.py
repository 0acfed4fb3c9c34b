"""Pictures of positions, for notebooks and for the board in the browser."""
