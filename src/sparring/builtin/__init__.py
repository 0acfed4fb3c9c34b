"""The games that come with Sparring: one module or folder each, with a `create()`.

No general code imports them. All else about a game is found by its place in the game's folder:

    players/NAME.py        `create(game)`; and `MODEL`, if `load_model` is to open it by this name
    formats/NAME.py        recorded games: see `sparring.records.formats`
    picture.py             `create()`, which gives a `Board`
    engines/NAME.py        `ENGINE`, a subclass of `EnginePlayer`
    protocols/NAME.py      `TITLE`, `serve`, and the `COMMANDS` that open it, or None for any other
    model_formats/NAME.py  `SUFFIX`, `HOLDS`, `read` and `export`
    downloads/NAME.py      `download`
"""
