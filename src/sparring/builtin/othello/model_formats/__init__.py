"""Other programs' files of Othello models."""
