"""Games that are one file of plain Python, as in docs/reference/game-files.md.

`source` runs the file, `declarations` reads what it declares, and `program` gathers the functions
that its rules reach. Those have two forms: an `interpreted` one, which explains faults, and one
from the `compiler`, which plays. When compiled code fails, Python repeats the call (`replay`), and
where there is an `Obstacle` to compiling, Python plays alone (`compiling`).
"""
