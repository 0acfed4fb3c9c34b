"""Sweeps: games × learners × settings × seeds, from one TOML file."""
