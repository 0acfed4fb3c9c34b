"""Compiles games that are one file of plain Python, as in docs/reference/game-files.md.

`source` runs the file and `program` gathers the functions that its rules reach. Each function then
has two forms: an interpreted one, which explains faults, and a compiled one, which plays.
`translation` makes the second, by rewriting the function to call `kernel.user_code`. When compiled
code fails, the interpreted form repeats the call (`repeats`), and where there is an `Obstacle` to
compiling, it plays alone (`fallback`).
"""
