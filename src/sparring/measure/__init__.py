"""Measures of a player or a game that take more than one match."""
