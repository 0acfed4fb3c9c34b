"""Where players meet: games, matches and their statistics."""
