"""Learns from the moves that were chosen, whatever came of them.

The model's values, through a softmax over the legal moves, are the chances that each is played.
Training raises the likelihood of the recorded moves: a conditional logit model.
"""
