"""Work on the machines of a Dask cluster: reaching it, shipping a game, and self-play."""
