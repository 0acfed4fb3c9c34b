"""Recorded games: one form in memory, and the file formats that are read into it."""
