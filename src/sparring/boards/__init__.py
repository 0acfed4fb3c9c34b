"""Pictures of positions, for notebooks and for the board in the browser.

A game's own picture is the module of its name, with `create()`.
"""
