"""Backgammon's named players."""
