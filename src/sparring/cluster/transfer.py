"""Carries games, players and runs between machines that share no disk."""

import contextlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.catalog.games import load_game
from sparring.catalog.named_files import Contents, Files, contents_of
from sparring.errors import SparringError
from sparring.gamefile.helper_modules import own_imports
from sparring.games.domain import Domain, describe_rules


def _lay_out(contents: Contents, folder: Path) -> Path:
    """Write `contents` into `folder`, and return the file or folder that holds the first."""
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / Path(next(iter(contents))).parts[0]


def _sources(game: Domain) -> Contents:
    """A game's file, then the modules beside it that it imports; nothing for an installed game."""
    if not game.source:
        return {}
    modules, _ = own_imports(game.source.read_bytes(), game.source)
    paths = [game.source, *(game.source.with_name(f"{name}.py") for name in modules)]
    return {path.name: path.read_bytes() for path in paths}


@dataclass(frozen=True)
class Shipment:
    """A game, and the files that a piece of work names."""

    identity: Mapping[str, Any]
    sources: Contents
    named: Mapping[str, Contents]

    @classmethod
    def of(cls, game: Domain, files: Files) -> "Shipment":
        named = {name: contents_of(path.resolve()) for name, path in files.items()}
        return cls(game.identity, _sources(game), named)

    def unpack(self, folder: Path) -> tuple[Domain, Files]:
        source = _lay_out(self.sources, folder / "game") if self.sources else self.identity["name"]
        game = load_game(source, **self.identity["parameters"])
        if game.identity != self.identity:
            found, wanted = describe_rules(game.identity), describe_rules(self.identity)
            raise SparringError(f"the worker has {found}, not {wanted}")
        named = enumerate(self.named.items())
        return game, {name: _lay_out(files, folder / str(n)) for n, (name, files) in named}


@contextlib.contextmanager
def as_messages(folder: Path) -> Iterator[None]:
    """Re-raise our errors as plain `SparringError`, since a subclass may not survive pickling."""
    try:
        yield
    except SparringError as error:
        raise SparringError(str(error).replace(f"{folder / 'game'}/", "")) from None


def pack_run(folder: Path) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path in folder.rglob("[!.]*"):
            archive.write(path, path.relative_to(folder))
    return data.getvalue()


def unpack_run(data: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder)
