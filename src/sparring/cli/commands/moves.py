"""`sparring moves`."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from sparring.cli import options
from sparring.cli.help import Job
from sparring.cli.output import print_json, print_table
from sparring.errors import InputError, unknown_name
from sparring.wording import counted

if TYPE_CHECKING:
    from sparring.api.moves import Move, MoveList
    from sparring.games.game import Game
    from sparring.players.chances import Chances

# A position may begin with a dash.
OPTIONS = {"context_settings": {"ignore_unknown_options": True}}
_OPTION = re.compile(r"--[a-z][-a-z]{2,}(=.*)?|-h")

JOB = Job.PLAY
EXAMPLE = "moves othello f5d6c3 --player best@4 --top 3"


def _value(move: "Move") -> str:
    if move.value is None:
        return ""
    plies = "1 ply" if move.plies == 1 else f"{move.plies or 0:g} plies"
    if move.exact:
        return f"{move.value:+g} (exact)" + (f", in {plies}" if move.plies else "")
    if move.proven:
        return f"{move.value:+g} (a proven {move.proven}), within {plies}"
    return f"{move.value:+.4f}"


def _chances(game: "Game", chances: "Chances | None") -> dict[str, str]:
    """A table cell for each chance, by its heading. Gammons show only in a game that has them."""
    shares = list(vars(chances).items()) if chances else []
    shown = shares if max(game.results, default=1) > 1 else shares[:1]
    return {name.replace("_", " "): f"{share:.1%}" for name, share in shown}


def _show(game: "Game", position: str | None, result: "MoveList") -> None:
    from sparring.records.pasted import pasted_position

    print(game.draw(game.start() if position is None else pasted_position(game, position)[0]))
    print(f"\n{result.position}" + (f"\nDice: {result.dice}" if result.dice else ""))
    if result.finished:
        print(f"The game is over, with {result.points:+g} points for the side to move.")
        return
    if result.value is not None:
        print("For the side to move, before the roll (--dice lists the moves):")
        chances = _chances(game, result.chances)
        print_table(("value", *chances), [(f"{result.value:+.4f}", *chances.values())])
        return
    rated = any(move.value is not None for move in result.moves)
    rows = [
        (m.move, m.position, _value(m), *_chances(game, m.chances).values()) for m in result.moves
    ]
    chances = _chances(game, result.moves[0].chances)
    print_table(("move", "position", "value" if rated else "", *chances), rows)
    if result.nodes and result.nodes > 1:
        print(f"Searched {counted(result.nodes, 'node')}.")


def _refuse_options(context: typer.Context, words: list[str]) -> None:
    """A misspelt option arrives as a part of the position."""
    flags = [flag for option in context.command.params for flag in option.opts if "--" in flag]
    for word in words:
        if _OPTION.fullmatch(word) and word.strip("-xob"):
            if word in flags:
                raise InputError(f"{word} must come before --, after which all is the position")
            raise unknown_name("option", word.partition("=")[0], [*flags, "--help"])


def command(
    context: typer.Context,
    game: options.Game,
    position: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POSITION]",
            help="A position, the moves from the start, or one recorded game. Default: the start. "
            "'-' reads lines of POSITION [DICE] from standard input.",
        ),
    ] = None,
    dice: Annotated[
        str | None,
        typer.Option(help="The roll, as in 62. Without it, a player values the position."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(help=f"Ranks the moves. {options.PLAYER_HELP}")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help="Only the N best moves, which makes a search quicker."),
    ] = None,
    engine_timeout: options.EngineTimeout = options.ENGINE_TIMEOUT,
    engine_options: options.EngineOptions = None,
    as_json: options.Json = False,
) -> None:
    """List the legal moves of a position, best first if a player is given."""
    from sparring.api.moves import moves
    from sparring.catalog.engine_options import with_engine_options
    from sparring.catalog.games import load_board_game
    from sparring.catalog.players import load_player
    from sparring.cli.position_lines import answer_lines
    from sparring.outside.engines.player import engines_running
    from sparring.outside.picking import PickingPlayer

    loaded = load_board_game(game)
    (player,) = with_engine_options(loaded, [player], engine_options, engine_timeout)
    judge = None if player is None else load_player(loaded, player, engine_timeout=engine_timeout)

    def answer(text: str | None) -> None:
        has_own_dice = dice and text and "\n" not in text.strip() and loaded.split_roll(text)[1]
        result = moves(loaded, text, dice=None if has_own_dice else dice, player=judge, top=top)
        if as_json:
            print_json(result)
        else:
            _show(loaded, text, result)
            if isinstance(judge, PickingPlayer) and result.moves:
                print(f"The first is the choice of {judge.name}.")

    if position != ["-"]:
        try:
            answer(" ".join(position) if position else None)
        except InputError:
            _refuse_options(context, position or [])
            raise
        return
    with engines_running(judge):
        answer_lines(loaded, answer)
