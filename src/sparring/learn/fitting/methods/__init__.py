"""One module for each `sparring fit --model`.

Each has `DEFAULTS`, the options that it takes with their default values; `prepare(job)`, which
checks them before any work is done; and `fit(job, examples)`, which returns a `Fitted`.
"""
