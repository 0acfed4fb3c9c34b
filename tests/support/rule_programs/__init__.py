"""Small random game files that hold the compiler to CPython, in the manner of Csmith.

`values.txt`, `operations.txt` and `statements.txt` are the templates, and `prelude.py` has what
they name. `generator` chooses among them, `probe` fills them in, and `program` makes the file.
`trial` compares its machine code with `reference`, which runs it as plain Python.
"""
