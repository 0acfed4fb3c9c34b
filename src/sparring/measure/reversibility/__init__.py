"""How often a game can still go either way, by Blair & Pollack's method (section 4.2)."""
