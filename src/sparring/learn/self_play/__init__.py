"""Learning by gradient from self-play: its batches, its schedules, and each kind of target."""
