"""The games that declare their looks, as they are and without those lines."""

from pathlib import Path

ROOT = Path(__file__).parents[2]


def game_file(name, folder=None):
    """Given a `folder`, a copy in it that ends before the declarations."""
    path = ROOT / ("tests/cases/rules" if name == "quoridor" else "examples") / f"{name}.py"
    if folder is None:
        return path
    rules, declarations = path.read_text(encoding="utf-8").split("\nSIDES = ")
    assert len(declarations.splitlines()) < 10
    (folder / path.name).write_text(rules, encoding="utf-8")
    return folder / path.name
