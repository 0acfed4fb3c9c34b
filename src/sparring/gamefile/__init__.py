"""Games that are one file of plain Python, as in docs/reference/game-files.md.

`source` runs the file, `declarations` reads what it declares, and `program` finds what its rules
reach, for their version. What the rules mean is what CPython gives (`interpreted`, under `guards`).
The `compiler` makes machine code that gives the same. `native` has Python answer where that fails,
and compares samples of the two (`agreement`). Where there is an `Obstacle` to compiling, Python
plays alone (`compiling`).
"""
