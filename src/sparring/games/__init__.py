"""One module or package a game, each with a `create()`; `interface` says what a game is."""
