"""Fits a model to the results of recorded games."""
