"""Writes a player as one Python file that needs only NumPy."""
