"""Fills the template of an exported player, and tries the result."""

import base64
import contextlib
import copy
import inspect
import io
import string
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError, SparringError, warn
from sparring.exporters.python.numpy_forms import numpy_form
from sparring.gamefile.data_files import listen, opened_by
from sparring.gamefile.encodings import BoardEncoding
from sparring.gamefile.features import FeatureEncoding
from sparring.gamefile.game import FileGame
from sparring.gamefile.helper_modules import own_imports
from sparring.gamefile.layout import player_to_move
from sparring.gamefile.prints import prints_to_stderr
from sparring.games.encoding import Viewpoint
from sparring.models.architecture import Evaluator
from sparring.models.model import Model
from sparring.version import VERSION

SUFFIX = ".py"
TEST_POSITIONS = 20
_TEMPLATE = Path(__file__).with_name("template.py.txt")
_SAMPLED_GAMES, _SAMPLED_PLIES = 5, 100
_TOLERANCE = 1e-4
"""The error allowed in values up to 1. Sparring adds in float32, and approximates tanh."""


def _as_literal(text: str) -> str:
    """A string literal for `text` that keeps its lines."""
    escaped = text.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    return f"'''\\\n{escaped.rstrip()}\n'''"


def _encoding_arrays(encoding: BoardEncoding) -> dict[str, Any]:
    columns = [(n, column) for n, cell in enumerate(encoding.cells) for column in cell.inputs.T]
    amounts = np.zeros((len(columns), max(len(column) for _, column in columns)))
    for row, (_, column) in zip(amounts, columns, strict=True):
        row[: len(column)] = column
    return {
        "sources": np.array(encoding.view.turn.sources),
        "signs": np.array(encoding.view.turn.signs),
        "lows": np.array(encoding.view.lows),
        "highs": np.array(encoding.view.highs),
        "squares": np.array(encoding.view.squares, np.int64),
        "cell_of": np.array([cell for cell, _ in columns]),
        "amounts": amounts,
    }


def _tests(game: FileGame, model: Model, for_waiting: bool) -> list[tuple[list[int], int, float]]:
    random = np.random.default_rng(0)
    games = [game.declared.rehearsal(random, _SAMPLED_PLIES) for _ in range(_SAMPLED_GAMES)]
    played = np.concatenate(games)
    positions = np.array([game.start(), *random.permutation(played)[: TEST_POSITIONS - 1]])
    tests = []
    for position, output in zip(positions, model.predict(positions).tolist(), strict=True):
        player = player_to_move(position)
        value = float(f"{output * (-1 if for_waiting else player):.7g}")
        tests.append((position[: game.layout.n_cells].tolist(), player, value + 0))
    return tests


def _data_files(game: FileGame) -> list[str]:
    """The data files that the game reads on reloading. Paths in its folder are made relative."""
    listen()
    paths, folder = set(opened_by(game.file.helpers)), game.file.helpers.folder
    with contextlib.suppress(InputError):  # `_try` will fail too, and say why
        paths |= opened_by(FileGame(copy.copy(game.file), game.name).file.helpers)
    return sorted(str(p.relative_to(folder) if p.is_relative_to(folder) else p) for p in paths)


def _try(text: str, out: Path, needs_data: bool) -> None:
    names: dict[str, Any] = {"__name__": "exported", "__file__": str(out.absolute())}
    try:
        with prints_to_stderr():
            exec(compile(text, out, "exec"), names)
            names["self_test"]()
    except AssertionError as error:
        raise SparringError(f"the exported player would be wrong: it gives {error}") from None
    except Exception as error:
        if not needs_data:
            warn(f"{out} needs something that lies beside the game file: {error!r}")


def format_standalone(model: Model, out: Path) -> str:
    """The text of a Python file, to be saved as `out`, that plays as `model` does."""
    game, architecture = model.game, model.architecture
    assert isinstance(architecture, Evaluator)
    encoding = architecture.encoding
    if not isinstance(game, FileGame) or not isinstance(encoding, BoardEncoding):
        raise InputError(
            f"a Python file holds the rules too, so it needs a game file, which {game.name} is "
            "not. A network or a linear model can be exported as .onnx"
        )
    function, arrays = numpy_form(architecture)
    arrays |= architecture.tensors(model.weights) | _encoding_arrays(encoding)
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    rules = game.file.text_with_parameters()
    sources, packages = own_imports(rules, game.file.helpers.folder / Path(game.file.path).name)
    sources["the game file"] = rules
    if packages:
        warn(f"{out} also needs what the game file imports: {', '.join(packages)}")
    if data_files := _data_files(game):
        warn(
            f"{out} does not stand alone: its rules read {', '.join(data_files)}, and change if "
            "that does. Keep a copy with it, or write the data into the game file"
        )
    for_waiting = encoding.viewpoint is Viewpoint.WAITING
    tests = _tests(game, model, for_waiting)
    facts = {
        "SPARRING": VERSION,
        "GAME": game.identity,
        "DATA_FILES_NEEDED": data_files,
        "KIND": architecture.kind,
        "ENCODING": encoding.name,
        "WEIGHTS_SHA256": model.weights_sha256,
        "SHAPE": tuple(game.layout.shape),
        "LOW, HIGH": (game.layout.low, game.layout.high),
        "KINDS_COUNTED": encoding.view.counted,
        "HAS_DICE": game.rules.max_rolls > 1,
        "HAS_FEATURES": isinstance(encoding, FeatureEncoding),
        "FOR_WAITING_SIDE": for_waiting,
        "TOLERANCE": float(f"{_TOLERANCE * max(1, *(abs(value) for *_, value in tests)):.1g}"),
    }
    text = string.Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        facts="\n".join(f"{name} = {value!r}" for name, value in facts.items()),
        model_value=inspect.getsource(function).rstrip(),
        model_name=function.__name__,
        tests="\n".join(f"    {test!r}," for test in tests),
        sources="\n".join(f"{name!r}: {_as_literal(text)}," for name, text in sources.items()),
        arrays=base64.encodebytes(packed.getvalue()).decode(),
    )
    _try(text, out, bool(data_files))
    return text
