"""Joins a model's data and the scripts beside this file into one that needs nothing else."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.exporters.javascript.packing import ALPHABET, pack_weights
from sparring.exporters.javascript.recording import random_games, record_turns
from sparring.exporters.python.numpy_forms import numpy_form
from sparring.gamefile.encodings import BoardEncoding
from sparring.gamefile.features import FeatureEncoding
from sparring.gamefile.game import FileGame
from sparring.games.encoding import Viewpoint
from sparring.models.architecture import Evaluator
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.search.budget import Budget
from sparring.search.levels import LEVELS, level_search
from sparring.search.mcts import TreeSearcher
from sparring.search.player import searching
from sparring.version import VERSION

MODULE, SCRIPT = ".mjs", ".js"
_FOLDER = Path(__file__).parent
_PUBLIC = "{ bestMove, value, checkRules, LEVELS, INFO }"
_ROUNDED_ON = 4000
"""The number of positions on which the rounding of the weights is tried."""
_HEADER = """\
// A trained player, exported by Sparring. It needs no other file.
//
//   {opening}
//   const rules = {{ start, moves, play, outcome }};   // the game file's, written in JavaScript
//   console.log({prefix}checkRules(rules));   // where they differ from the Python
//   const move = {prefix}bestMove(rules, rules.start(), 1, {{ level: "easy", milliseconds: 500 }});
"""


def _constant(name: str, comment: str, data: Any) -> str:
    """A JavaScript constant. `<` is escaped, so that the file can go inside a script element."""
    text = json.dumps(data, separators=(",", ":"), default=lambda array: array.tolist())
    return f"/** {comment} */\nconst {name} = {text};\n".replace("<", r"\u003c")


def _encoding(encoding: BoardEncoding) -> dict[str, Any]:
    """Cells that have the same inputs share a table."""
    view, tables = encoding.view, dict[Any, int]()
    keys = (tuple(map(tuple, cell.inputs.astype(float).round(8))) for cell in encoding.cells)
    return {
        "sources": view.turn.sources,
        "signs": view.turn.signs,
        "lows": view.lows,
        "highs": view.highs,
        "squares": view.squares,
        "counted": view.counted,
        "tableOf": [tables.setdefault(key, len(tables)) for key in keys],
        "tables": list(tables),
        "forWaitingSide": encoding.viewpoint is Viewpoint.WAITING,
        "alphabet": ALPHABET,
    }


def _tuning(player: Player) -> dict[str, Any]:
    """What Sparring's own tree search finds out about the model."""
    tree = searching(player, Budget(nodes=1, tree=True)).agent
    assert isinstance(tree, TreeSearcher)
    names = "trust", "scale", "offset", "sharpness"
    return {name: getattr(tree.calibration, name) for name in names} | {
        "exploration": tree.exploration
    }


def _info(game: FileGame, model: Model, architecture: Evaluator) -> dict[str, Any]:
    encoding = architecture.encoding
    return {
        "sparring": VERSION,
        "game": game.identity,
        "kind": architecture.kind,
        "encoding": encoding.name,
        "weightsSha256": model.weights_sha256,
        "shape": game.layout.shape,
        "values": [game.layout.low, game.layout.high],
        "hasDice": game.interpreted.has_dice,
        "features": encoding.features.count if isinstance(encoding, FeatureEncoding) else 0,
        "maxPlies": game.rules.max_plies,
        "repeats": game.rules.repeats,
    }


def format_javascript(model: Model, out: Path) -> str:
    """An ES module if `out` ends in `MODULE`, and otherwise a script that defines `bot`."""
    game, architecture = model.game, model.architecture
    assert isinstance(architecture, Evaluator)
    encoding = architecture.encoding
    if not isinstance(game, FileGame) or not isinstance(encoding, BoardEncoding):
        raise InputError(
            f"a JavaScript player reads the board of a game file, which {game.name} is not. "
            "A network or a linear model can be exported as .onnx"
        )
    function, arrays = numpy_form(architecture)
    if not (form := _FOLDER / "models" / f"{function.__name__}.js").exists():
        raise InputError(f"a {architecture.kind} model cannot be written in JavaScript")
    games, player = random_games(game), model_player(model)
    played = np.array([turn.position for turns in games for turn in turns])
    sample = np.random.default_rng(0).permutation(played)[:_ROUNDED_ON]
    levels = {name: level_search(player, name)._asdict() for name in LEVELS}
    tuning = _tuning(player) | {"hasPolicy": architecture.has_policy()}
    scripts: list[str | Path] = ["boards.js", form, "encoding.js", "search.js", "checking.js"]
    body = "\n".join(
        [
            _constant("INFO", "The game and the model.", _info(game, model, architecture)),
            _constant("LEVELS", "Each move's value gains up to `blur`, at random.", levels),
            _constant("TUNING", "How far the search trusts the model, and its scale.", tuning),
            _constant("ENCODING", "The inputs for each value of each cell.", _encoding(encoding)),
            _constant("MODEL", "The model's shape.", arrays),
            _constant("WEIGHTS", "By their names in the model file.", pack_weights(model, sample)),
            _constant("RECORDED", "For `checkRules`.", record_turns(game, encoding, games)),
            *((_FOLDER / name).read_text(encoding="utf-8") for name in scripts),
        ]
    )
    if out.suffix.lower() == MODULE:
        opening = 'import { bestMove, checkRules } from "./bot.mjs";'
        return f"{_HEADER.format(opening=opening, prefix='')}\n{body}\nexport {_PUBLIC};\n"
    header = _HEADER.format(opening="Load it with a script element.", prefix="bot.")
    body = f'"use strict";\n\n{body}\nreturn {_PUBLIC};'
    return f"{header}\nglobalThis.bot = (() => {{\n{body}\n}})();\n"
