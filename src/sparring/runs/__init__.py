"""Run folders: settings, metrics, champions and checkpoints."""
