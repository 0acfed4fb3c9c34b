"""Experiments that run the product end to end, as the papers did."""
