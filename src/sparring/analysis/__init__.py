"""Judges the moves of recorded games: what each lost, and how lucky each roll was."""
