"""What a trained player's games show about a game itself."""
