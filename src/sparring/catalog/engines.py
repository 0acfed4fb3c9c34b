"""PLAYER, where it names an outside engine."""

from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.players.player import Player
from sparring.search.budget import MAX_DEPTH, Budget, is_budget, parse_budget

_GAME_OF = {"gnubg": "backgammon", "gtp:COMMAND": "othello", "nboard:COMMAND": "othello"}
_PREFIXES = ("gtp:", "nboard:", "ugi:")


def engines_of(game: Domain) -> list[str]:
    """The forms of engine that can play `game`."""
    takes_ugi = isinstance(game, Game) and game.rules.max_rolls == 1
    return [form for form in _GAME_OF if _GAME_OF[form] == game.name] + ["ugi:COMMAND"] * takes_ugi


def names_engine(player: str) -> bool:
    """Whether playing `player` would start a program. A stored or received name must not."""
    name = player.strip().lower()
    return name.startswith(_PREFIXES) or name == "gnubg"


def _split_limit(command: str, *, takes_budget: bool) -> tuple[str, int | Budget | None]:
    """An ending such as `@6` is a limit if the protocol can pass it on, and else the command's."""
    base, at, text = command.rpartition("@")
    if not (at and is_budget(text)):
        return command, None
    limit = parse_budget(text)
    if not isinstance(limit, Budget):
        return base.strip(), check_count("the depth after @", limit, most=MAX_DEPTH)
    return (base.strip(), limit) if takes_budget and not limit.tree else (command, None)


def load_engine(game: Domain, player: str, timeout: float) -> Player:
    """The engine that `player` names. It starts when it first has to move."""
    from sparring.builtin.backgammon import gnubg
    from sparring.builtin.othello import gtp_player as gtp
    from sparring.builtin.othello import nboard_player as nboard
    from sparring.outside.engines import ugi

    prefix, colon, command = (part.strip() for part in player.partition(":"))
    prefix = prefix.lower()
    form = f"{prefix}:COMMAND" if colon else prefix
    if _GAME_OF.get(form, game.name) != game.name or not isinstance(game, Game):
        raise InputError(f"{form} plays {_GAME_OF.get(form, 'board games')}, not {game.name}")
    if prefix == "gnubg":
        return gnubg.GnubgPlayer(game, None, timeout)
    if prefix == "gtp":
        return gtp.GtpPlayer(game, command, timeout)
    command, limit = _split_limit(command, takes_budget=prefix == "ugi")
    engine = (ugi.UgiPlayer if prefix == "ugi" else nboard.NboardPlayer)(game, command, timeout)
    return engine if limit is None else engine.at_depth(limit)
