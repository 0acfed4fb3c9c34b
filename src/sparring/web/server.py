"""`play`: serves the board on the loopback interface."""

import contextlib
import errno
import importlib.util
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike
from sparring.errors import InputError, SparringError, check_count
from sparring.outside.engines.player import engines_running
from sparring.web.roster import Roster

_HOST = "127.0.0.1"


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, check_count("the port", port, least=0, most=65_535)))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error})"
        raise InputError(f"port {port} {cause}: give another, or leave it out") from None


@contextlib.contextmanager
def serving(
    game: GameLike, players: Sequence[PlayerLike] = (), *, port: int = 0, seed: int | None = None
) -> Iterator[str]:
    """Serve the board on other threads for as long as the block lasts, and give its address."""
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise SparringError(
            "the board needs the extra web: pip install '.[web]' in Sparring's folder"
        )
    import uvicorn

    from sparring.web.app import make_app
    from sparring.web.thinker import Thinker
    from sparring.web.turns import Turns

    if isinstance(players, str) or not isinstance(players, Sequence):
        raise InputError(f"play takes a list of players, not {players!r}")
    game = load_board_game(game)
    turns = Turns(game, secrets.randbits(48) if seed is None else seed)
    roster, thinker = Roster(game, players), Thinker()
    app = make_app(turns, roster, thinker)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")
    server = uvicorn.Server(config)
    with _listen(port) as listener, engines_running(*roster.given), contextlib.closing(thinker):
        address = f"http://{_HOST}:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            thinker.closing.set()
            server.should_exit = True
            thread.join()


def play(
    game: GameLike,
    players: Sequence[PlayerLike] = (),
    *,
    port: int = 0,
    seed: int | None = None,
    open_browser: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a board for `game` until interrupted, and pass its address to `announce`.

    The page offers `players`, every checkpoint of those that are run folders, and the built-in
    ones. Port 0 is any free one. Without a `seed`, the dice differ each time.
    """
    with serving(game, players, port=port, seed=seed) as address:
        announce(address)
        if open_browser:
            webbrowser.open(address)
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                threading.Event().wait(1)  # Windows delivers Ctrl-C only between waits
