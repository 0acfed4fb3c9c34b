"""Outside backgammon engines as players."""
