"""Finds the example games, for the studies that play them."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def example_game(name: str) -> Path:
    """The path of a game file in `examples/`, such as `hex`. It can be passed as any `game`."""
    # A wheel carries `examples/` inside the package, and a checkout has it beside `src`.
    shipped = _PACKAGE / "examples"
    return (shipped if shipped.is_dir() else _PACKAGE.parents[1] / "examples") / f"{name}.py"
