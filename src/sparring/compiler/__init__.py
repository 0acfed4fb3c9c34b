"""Compiles games that are one file of plain Python, as docs/game-files.md describes them.

`source` runs the file and `program` gathers the functions that its rules reach. Each function then
has two forms: an interpreted one, which explains faults, and a compiled one, which plays. When
compiled code fails, the interpreted form repeats the call, to name the line and the cause.
"""
