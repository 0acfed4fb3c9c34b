"""Slow, independent implementations and small games that several test files use."""
