"""Finds the faults of a game's rules, by playing them."""
