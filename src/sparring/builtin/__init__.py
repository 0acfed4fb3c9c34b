"""The games that come with Sparring: one module or folder each, with a `create()`.

No general code imports them. A game's players, formats, engines and so on are found by their place
in its folder, as docs/internals/architecture.md lists.
"""
