"""`export`: a model in a format that other programs read."""

from dataclasses import dataclass
from pathlib import Path

from sparring.catalog.games import GameLike, builtin_parts, load_game
from sparring.catalog.models import load_model
from sparring.catalog.player_names import model_formats
from sparring.errors import InputError
from sparring.exporters import onnx_graph as onnx_export
from sparring.exporters.javascript import writer as javascript
from sparring.exporters.python import writer as standalone
from sparring.io.outputs import Output
from sparring.models.architecture import Evaluator
from sparring.models.file import check_rules
from sparring.models.model import Model


@dataclass(frozen=True)
class ExportResult:
    out: Path
    format: str
    """One of "python", "javascript", "onnx" and "league"."""
    encoding: str
    inputs: int
    viewpoint: str
    """The side that a high value favours: "waiting", "first_seat" or "second_seat"."""
    white_plays_by: str | None
    """How White uses Black's values in an Othello League file: "inversion" or "negation"."""


def export(
    model: Model | str | Path,
    out: str | Path,
    *,
    game: GameLike | None = None,
    overwrite: bool = False,
) -> ExportResult:
    """Write a model, a model file or a run's champion to `out`, whose suffix picks the format.

    `.py` gives a standalone player for a game file, which needs only NumPy. `.mjs` gives a player
    for a web page as an ES module, and `.js` as a plain script. `.onnx` holds a network or a linear
    model, and `.player` an n-tuple model in the Othello League's format. Give `game` if `model` is
    `"best"`, or is a file that was not made for a built-in game.
    """
    out = Path(out)
    suffix, own = out.suffix.lower(), model_formats()
    scripts = javascript.MODULE, javascript.SCRIPT
    if suffix not in (standalone.SUFFIX, *scripts, onnx_export.SUFFIX, *own):
        others = "".join(f", or in {end} for {part.module.HOLDS}" for end, part in own.items())
        raise InputError(
            f"cannot export to {out}: end its name in .py, .mjs or .js for a player of a game "
            f"file, in .onnx for a network or a linear model{others}"
        )
    if model == "best" and game is None and not Path("best").exists():
        games = [f"--game {part.game}" for part in builtin_parts("players") if part.name == model]
        raise InputError(f"say which game's best player to export: {' or '.join(games)}")
    if not isinstance(model, Model):
        model = load_model(model, game)
    elif game is not None:
        check_rules(model.game.identity, load_game(game), "the model")
    if not isinstance(model.architecture, Evaluator):
        raise InputError(f"{model.game.name} has no positions, so there is nothing to export")
    encoding = model.architecture.encoding
    output = Output(out, overwrite=overwrite)
    output.check()
    if suffix in own:
        form, (data, viewpoint, white) = own[suffix].name, own[suffix].module.export(model)
        output.write(data)
    elif suffix == standalone.SUFFIX:
        if (source := model.game.source) and out.exists() and out.samefile(source):
            raise InputError(f"{out} is the game file itself: give another name")
        output.write(standalone.format_standalone(model, out).encode())
        form, viewpoint, white = "python", encoding.viewpoint.name.lower(), None
    elif suffix in scripts:
        output.write(javascript.format_javascript(model, out).encode())
        form, viewpoint, white = "javascript", encoding.viewpoint.name.lower(), None
    else:
        output.write(onnx_export.format_onnx(model))
        form, viewpoint, white = "onnx", encoding.viewpoint.name.lower(), None
    return ExportResult(out, form, encoding.name, encoding.n_inputs, viewpoint, white)
