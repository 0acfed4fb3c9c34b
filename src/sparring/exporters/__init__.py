"""Writes a model in a form that other programs run."""
