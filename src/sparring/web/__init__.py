"""The board in the browser. The page holds the game, and the server answers about positions."""
