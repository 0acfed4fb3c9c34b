"""What a game must supply, and what every game then gets."""
