"""Ways of picking a move."""
