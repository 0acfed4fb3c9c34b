"""Public databases of Othello games."""
