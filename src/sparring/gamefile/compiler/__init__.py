"""Turns a game file's rules into machine code."""
