"""Functions that score positions, and the file that stores them."""
