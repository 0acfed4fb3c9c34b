"""Other programs as players. Sparring starts and stops their processes."""
