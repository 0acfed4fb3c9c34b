"""One module a suite, each with a `measure()` that yields `Row`s."""
