"""One module a command: its `command` function, and optionally `OPTIONS` for Typer."""
