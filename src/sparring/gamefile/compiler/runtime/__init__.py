"""Python's built-in types and functions, and NumPy's, written in the Python that is compiled.

This code is compiled together with the rules, and never run. A `raise` stands wherever Python
would raise, and leaves the call to it. What is not here makes a file run as plain Python.
"""
