"""Six measures of how well a game suits self-play, after Blair & Pollack (section 4)."""
