"""The protocols through which Othello boards and referees use our players."""
