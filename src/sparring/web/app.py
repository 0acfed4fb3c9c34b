"""The page's files, and the questions that it may ask."""

import itertools
import secrets
from dataclasses import asdict
from importlib import resources
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from sparring.catalog.boards import side_names
from sparring.errors import InputError, SparringError
from sparring.players.player import Player
from sparring.search.levels import LEVELS
from sparring.web.guards import MAX_REQUEST_BYTES, Guard
from sparring.web.roster import Roster
from sparring.web.thinker import Thinker
from sparring.web.transfer import Played, file_formats, read_pasted, write_game
from sparring.web.turns import Json, Moment, Question, Turns

_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MEDIA[".svg"] = "image/svg+xml"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Consultation(Moment):
    player: int
    """An index into the roster's entries."""
    depth: int = 1
    budget: str | None = None
    """One of the budgets or levels that the roster offers. It replaces `depth`."""


class Prompt(Consultation):
    varied: bool = False
    """Whether the opening moves are picked at random among those that the player finds sound."""


class Pasted(Question):
    text: str
    index: int = 0


def _setup(turns: Turns, roster: Roster) -> Json:
    game, board = turns.game, turns.board
    picture = board and {
        "kind": board.kind,
        "size": board.size,
        "backdrop": board.backdrop,
        "places": {name: asdict(place) for name, place in board.places.items()},
        "colours": [body for _, body, _ in board.colours],
        "labels": [asdict(label) for label in board.labels],
        "ground": board.ground,
        "panel": board.panel,
        "panelHeight": board.panel_height,
        "buttons": board.buttons,
        "bottom": board.bottom,
        "slides": board.slides,
        "digitADie": board.digit_a_die,
        "how": board.how,
    }
    players = [
        {
            "name": entry.name,
            "group": entry.group,
            "depth": entry.depth,
            "coachingDepth": roster.coaching_depth(entry),
            "maxDepth": entry.max_depth,
            "budgets": entry.budgets,
            "judges": entry.judges,
        }
        for entry in roster.entries
    ]
    return {
        "server": secrets.token_hex(8),
        "rules": game.identity,  # tells the page whether a game that it kept can go on
        "hasDice": game.rules.max_rolls > 1,
        "hasGammons": game.has_gammons,
        "game": game.name,
        "example": game.format_position(game.start()),
        "sides": side_names(game),
        "board": picture,
        "players": players,
        "coach": roster.coach,
        "opponent": roster.opponent,
        "levels": LEVELS,
        "formats": file_formats(game),
        "maxBytes": MAX_REQUEST_BYTES,
    }


def _page_files() -> dict[str, tuple[bytes, str]]:
    """Read once, so that no request leads to the disk."""
    files = (resources.files(__package__) / "static").iterdir()
    suffixes = {file: PurePath(file.name).suffix for file in files}
    return {f.name: (f.read_bytes(), _MEDIA[end]) for f, end in suffixes.items() if end in _MEDIA}


def _report(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 400)
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": message}, 400 if isinstance(error, InputError) else 500)


def make_app(turns: Turns, roster: Roster, thinker: Thinker) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for kind in (SparringError, MemoryError, RequestValidationError):
        app.add_exception_handler(kind, _report)
    files, setup, numbers = _page_files(), _setup(turns, roster), itertools.count()
    app.add_middleware(Guard, server=str(setup["server"]))

    # These handlers are quick and all run on the server's thread, so a user's rules need no locks.
    @app.get("/api/setup")
    async def describe_setup() -> Any:
        return setup

    @app.post("/api/new")
    async def new_game() -> Any:
        start = Moment(position=turns.game.start().tobytes().hex(), game=next(numbers))
        return {"number": start.game, "turns": [turns.describe(start)], "choices": []}

    @app.post("/api/turn")
    async def describe_turn(moment: Moment) -> Any:
        return turns.describe(moment)

    @app.post("/api/steps")
    async def list_steps(moment: Moment) -> Any:
        return turns.steps(moment)

    @app.post("/api/read")
    async def read(pasted: Pasted) -> Any:
        number = next(numbers)
        return {"number": number, **read_pasted(turns, pasted.text, pasted.index, number)}

    @app.post("/api/write")
    async def write(played: Played) -> Any:
        return write_game(turns, played)

    def player(asked: Consultation) -> Player:
        return roster.player(asked.player, asked.depth, asked.budget)

    @app.post("/api/choose")
    async def choose(asked: Prompt, request: Request) -> Any:
        return await thinker.run(
            request, lambda: turns.choose(asked, player(asked), varied=asked.varied)
        )

    @app.post("/api/review")
    async def review(asked: Consultation, request: Request) -> Any:
        return await thinker.run(request, lambda: turns.review(asked, player(asked)))

    @app.get("/")
    @app.get("/{name}")
    async def page_file(name: str = "index.html") -> Response:
        if name not in files:
            return JSONResponse({"error": "there is no such page"}, 404)
        return Response(files[name][0], headers=_HEADERS, media_type=files[name][1])

    return app
