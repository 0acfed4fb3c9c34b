"""The public functions, one for each command. They take names or objects."""
