"""Intervals, tests and ratings. They take numbers, and know nothing of games or players."""
