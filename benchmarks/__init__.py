"""Times Sparring beside its peers: `python -m benchmarks [SUITE…]`."""
