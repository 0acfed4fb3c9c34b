"""Tic-tac-toe's named players."""
