"""The formats of recorded Othello games."""
