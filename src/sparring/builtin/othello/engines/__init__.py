"""Outside Othello engines as players."""
