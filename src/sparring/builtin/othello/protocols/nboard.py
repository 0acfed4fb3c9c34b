"""The engine's side of Chris Welty's NBoard protocol, version 2."""

import collections
import contextlib
import re
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

from sparring.builtin.othello.protocols._engine_game import EngineGame
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.interrupt import stopping_on
from sparring.outside.engines.command import LUCK, read_luck
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Judgement, Player
from sparring.protocols.clock import Clock
from sparring.records.single_game import game_positions
from sparring.records.text import parse_records
from sparring.search.budget import MAX_DEPTH
from sparring.search.player import BudgetedPlayer, GuidedPlayer, searching, within

TITLE = "NBoard"
COMMANDS = ("nboard", "set", "move", "hint", "go", "ping", "learn", "analyze")
PATIENCE_SECONDS = 2.0
"""How long a `ping` waits for a `go` or a `hint` before ending it."""
_SHARE_FOR_VALUE = 0.1
"""The extra time that `go` takes to find the value it reports, as a share of the move's time."""


def _written(move: str) -> str:
    return "PA" if move == PASS else move.upper()


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not int(text):
        raise InputError(f"{text[:20]!r} is not a whole number above 0")
    return int(text)


def _seconds(text: str) -> float | None:
    """A time of GGF, such as `4.09`, `15:00` or `1:00:00`, which a comma may follow with more."""
    text = text.partition(",")[0].strip()
    if not re.fullmatch(r"([0-9]{1,6}:){0,2}[0-9]{1,9}(\.[0-9]*)?", text):
        return None
    return sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":"))))


def _time_taken(move: str) -> float | None:
    """The seconds in `MOVE/EVALUATION/TIME`, if they are given."""
    return _seconds([*move.split("/"), "", ""][2])


def _clocks(game: str) -> dict[int, Clock]:
    """Each seat's clock after a game in GGF, which writes `MAIN/INCREMENT/GRACE`. 0 is no limit."""
    properties = re.findall(r"(?<![A-Z])([A-Z]{1,2})\s{0,8}\[([^\]\[]*)\]", game.upper())
    tags, clocks = dict(properties), {}
    for seat, side in enumerate("BW"):
        main, increment, *_ = map(
            _seconds, f"{tags.get(f'T{side}', tags.get('TI', ''))}/".split("/")
        )
        if main:
            clocks[seat] = Clock(main, increment or 0.0)
            for move in (value for name, value in properties if name == side):
                clocks[seat].charge(_time_taken(move) or 0.0)
    return clocks


def _certainty(judgement: Judgement, index: int) -> str:
    """How deep a move's value is, as NBoard shows it."""
    if judgement.exact[index]:
        return "100%"
    return "100%W" if judgement.proven(index) else str(judgement.depth)


class _NboardEngine:
    def __init__(self, table: EngineGame, write: Callable[[str], None]) -> None:
        self._table, self._write, self._player = table, write, table.player
        self._is_lost = False
        """Whether a refused game or move has left the board unlike the controller's."""
        self._luck = ""

    def obey(self, line: str) -> None:
        """As the protocol asks, a command that is not understood is ignored."""
        name, rest = _split(line)
        if name == "set":
            setting, rest = _split(rest)
            name = f"set {setting}"
        commands: dict[str, Callable[[str], None]] = {
            "nboard": lambda version: self._introduce(),
            "set depth": self._set_depth,
            "set game": self._set_game,
            "move": self._move,
            "hint": self._hint,
            "go": self._go,
            "ping": lambda number: self._write(f"pong {number}"),
            "learn": lambda nothing: self._write("learned"),
            LUCK: self._take_luck,
        }
        try:
            commands.get(name, lambda rest: None)(rest)
        except InputError as error:
            self._write(f"status Error in {name}: {' '.join(str(error).split())}")

    def _introduce(self) -> None:
        self._write(f"set myname Sparring:{'_'.join(self._table.player.name.split())}")

    def _set_depth(self, depth: str) -> None:
        # Every controller sends a depth, so a player with a budget ignores it to keep the budget.
        if isinstance(self._player, GreedyPlayer) and not isinstance(self._player, GuidedPlayer):
            self._table.player = player = searching(self._player, min(_count(depth), MAX_DEPTH))
            player.name = re.sub(r"@\d+(@\d+)$", r"\1", player.name)
            self._introduce()

    def _take_luck(self, keys: str) -> None:
        self._luck = keys

    def _set_game(self, text: str) -> None:
        self._is_lost = True
        records = parse_records(self._table.game, text, "the game")
        if records.rejections or len(records) != 1:
            raise InputError(str(next(iter(records.rejections), "one game in GGF must follow")))
        self._table.set_up(game_positions(records, 0))
        self._table.set_clocks(_clocks(text))
        self._is_lost = False

    def _check_board(self) -> None:
        if self._is_lost:
            raise InputError("the position is unknown after a refused game or move: set game again")

    def _move(self, text: str) -> None:
        self._check_board()
        move, self._is_lost = re.split(r"[/\s]", text.lower())[0], True
        self._table.play(PASS if move == "pa" else move, seconds=_time_taken(text))
        self._is_lost = False

    def _hint(self, count: str) -> None:
        self._check_board()
        wanted, (names, children) = (
            _count(count),
            self._table.game.named_moves(self._table.position),
        )
        table = self._table
        judgement = table.player.judge(table.position, children, wanted) if names else None
        if judgement:
            for index in judgement.ranking():
                value, depth = judgement.points(index), _certainty(judgement, index)
                self._write(f"search {_written(names[index])} {value:.2f} 0 {depth}")
        elif names:
            self._write(f"search {_written(table.choose())} 0.00 0 0")
        self._write("status")

    def _go(self, nothing: str) -> None:
        self._check_board()
        luck, self._luck = read_luck(self._luck, self._table.player), ""
        started, move = time.monotonic(), self._table.choose(luck=luck)
        names, children = self._table.game.named_moves(self._table.position)
        chosen = children[[names.index(move)]] if names else children
        judge = self._table.player_on_clock(self._table.position)
        if isinstance(judge, BudgetedPlayer) and judge.budget.seconds:
            judge = within(judge, judge.budget.seconds * _SHARE_FOR_VALUE)
        judgement = judge.judge(self._table.position, chosen) if names else None
        value = f"{judgement.points(0):.2f}" if judgement else ""
        self._write(f"=== {_written(move)}/{value}/{time.monotonic() - started:.2f}")


def _split(line: str) -> tuple[str, str]:
    """The first word in lower case, and the rest."""
    first, rest, *_ = *line.split(maxsplit=1), "", ""
    return first.lower(), rest.strip()


def serve(
    game: Game, player: Player, seed: int, lines: Iterable[str], write: Callable[[str], None]
) -> None:
    """Answer until `quit` or the end of `lines`, on a thread, so that `ping` can end a search."""
    engine, unwanted = _NboardEngine(EngineGame(game, player, seed), write), threading.Event()
    pending: collections.deque[Future[None]] = collections.deque()

    def obey(line: str) -> None:
        is_search = _split(line)[0] in ("go", "hint")
        stoppable = stopping_on(unwanted) if is_search else contextlib.nullcontext()
        with stoppable, contextlib.suppress(CancelledError):
            engine.obey(line)

    with ThreadPoolExecutor(1) as thinker:
        try:
            for line in lines:
                name = _split(line)[0]
                if name == "quit":
                    break
                if name == "ping" and wait(pending, PATIENCE_SECONDS).not_done:
                    unwanted.set()
                    wait(pending)
                    unwanted.clear()
                while pending and pending[0].done():
                    pending.popleft().result()
                pending.append(thinker.submit(obey, line))
            for future in pending:
                future.result()
        finally:
            unwanted.set()
