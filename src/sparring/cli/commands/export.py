"""`sparring export`."""

from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json

_SIDES = {
    "waiting": "the side that is not to move",
    "first_seat": "the first seat",
    "second_seat": "the second seat",
}

JOB = Job.FILES
EXAMPLE = "export runs/four --game examples/connect_four.py --out player.py"


def command(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model file, a run folder, or best.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="NAME.py for a whole player of a game file, which needs only NumPy; "
            "NAME.mjs or NAME.js for one in a web page; "
            "NAME.onnx for a network or a linear model; NAME.player for Othello n-tuples.",
        ),
    ],
    game: Annotated[
        str | None, typer.Option(help="The game: for best, or if it is not a built-in one.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write a model for Python or JavaScript, as ONNX, or in the Othello League's format."""
    from sparring.api.export import export

    result = export(model, out, game=game, overwrite=overwrite)
    if as_json:
        print_json(result)
    elif result.format == "python":
        print(
            f"Wrote {out}, which holds the rules and the model and needs only NumPy. Import it "
            "and call best_move(board, player), or run it to test it."
        )
    elif result.format == "javascript":
        is_module = out.suffix.lower() == ".mjs"
        form = "an ES module" if is_module else "a script that defines bot"
        print(
            f"Wrote {out}, {form}, in {out.stat().st_size / 1e6:.2f} MB. Write the game's rules in "
            "JavaScript, test them with checkRules(rules), and call bestMove(rules, board, player)."
        )
        if is_module:
            print("A page that opens from a folder cannot import a module: export a .js for that.")
    elif result.white_plays_by:
        print(f"Wrote {out}. Its values are Black's, and White plays by {result.white_plays_by}.")
    else:
        print(
            f"Wrote {out}. It takes the {result.inputs:,} inputs of the encoding "
            f"{result.encoding}, and gives the value for {_SIDES[result.viewpoint]}."
        )
