"""The formats of recorded backgammon games."""
