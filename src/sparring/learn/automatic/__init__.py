"""Chooses how to train on a game within a time limit, by rules of thumb and short trials."""
