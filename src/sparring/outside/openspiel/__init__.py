"""OpenSpiel's games as ours. `pyspiel` is imported only when one is asked for."""
