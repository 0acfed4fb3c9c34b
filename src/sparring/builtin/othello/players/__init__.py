"""Othello's named players."""
