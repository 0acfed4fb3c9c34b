"""Turns names and paths into games, players and learners."""
