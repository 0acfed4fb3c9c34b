"""Learners, and the loop that runs any of them in a run folder."""
