"""Why self-play worked or stalled: the findings of a run, and the profile of a game."""
