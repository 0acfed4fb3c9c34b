"""Adapters for outside code: engines and Python functions as players, and OpenSpiel's games."""
