"""The parts of temporal-difference learning: self-play, targets, and each model's gradient."""
