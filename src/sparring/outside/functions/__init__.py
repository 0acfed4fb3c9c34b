"""Python functions as players."""
