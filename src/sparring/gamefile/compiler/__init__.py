"""Turns a game file's rules into machine code that gives what CPython gives, or refuses to.

It reads the functions' syntax trees and writes LLVM's code. Only what it has a rule for compiles.
Wherever a call would raise, or the code cannot be sure to agree, the call fails, and Python
repeats it. The one compiler object is built in layers, each a module with a class of its name:

    types < flow < arithmetic < memory < constants < operators < objects < calls < expressions
    < statements < translation

`runtime` has Python's containers and built-in functions, written in the Python that is compiled.
`machine_code` optimises, caches and loads the result.
"""
