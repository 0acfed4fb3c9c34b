"""The board of a game file, worked out from what its rules do in a few random games."""
