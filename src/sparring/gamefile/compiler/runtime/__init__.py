"""What the compiler of game files needs from Numba's internals."""
