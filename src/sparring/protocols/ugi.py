"""The engine's side of the Universal Game Interface (`ugi.md` of kz04px/cutegames)."""

import contextlib
import gc
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.past import ending_at
from sparring.games.random_play import random_turns
from sparring.kernel.interrupt import stopping_on
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, read_luck
from sparring.outside.engines.words import NULL_MOVE, find_word, move_words
from sparring.outside.picking import PickingPlayer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.protocols.clock import seconds_for_move
from sparring.search.budget import MAX_DEPTH, MAX_NODES, MAX_SECONDS, Budget
from sparring.search.player import SearchingPlayer, searching, within
from sparring.version import VERSION

COMMANDS = ("ugi", "isready", "uginewgame", "position", "setoption", "query")
PATIENCE_SECONDS = 2.0
"""How long `quit` waits for a search to finish, since a script sends it straight after `go`."""
_FIRST_NODES = 1000
_USUAL_FEN = re.compile(r"([xo\d]*(?:/[xo\d]*)+) (\w)(?: [\d-]+)*", re.IGNORECASE)
_WITHOUT_POSITION = {"p1turn": "true", "gameover": "true", "result": "none"}
"""The answers after a refused `position`. With others, a referee would ask for moves for ever."""


def _read_fen(game: Game, text: str) -> Position:
    """The game's own notation; or rows of `x`, `o` and counts of empty cells, and the side."""
    try:
        return game.parse_position(text)
    except InputError:
        if not (found := _USUAL_FEN.fullmatch(text)):
            raise
    board = re.sub(r"\d{1,2}", lambda count: "." * int(count[0]), found[1])
    return game.parse_position(f"{board} {found[2]}")


class _Board:
    """The controller's game. Each `position` repeats all its moves, so known ones are skipped."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.line: list[Position] = [game.start()]
        """Empty after a refused `position`."""
        self._moves: list[tuple[str, int]] = []
        """Each word as it was sent, and the length of `line` after it."""

    def set_up(self, words: Sequence[str]) -> None:
        end = words.index("moves") if "moves" in words else len(words)
        line, self.line, moves = self.line, [], words[end + 1 :]
        if words[:end] == ["startpos"]:
            start = self._game.start()
        elif words[:1] == ["fen"]:
            start = _read_fen(self._game, " ".join(words[1:end]))
        else:
            raise InputError("the form is position startpos|fen FEN [moves MOVE...]")
        known = []
        if line and line[0].tobytes() == start.tobytes():
            for before, word in zip(self._moves, moves, strict=False):
                if before[0] != word:
                    break
                known.append(before)
        line = line[: known[-1][1]] if known else [start]
        for word in moves[len(known) :]:
            self._play(line, word)
            known.append((word, len(line)))
        self.line, self._moves = line, known

    def _play(self, line: list[Position], word: str) -> None:
        words, children = move_words(self._game, line[-1])
        if words == [NULL_MOVE] and find_word(words, word) is None:  # a pass was left out
            line.append(children[0])
            words, children = move_words(self._game, line[-1])
        if (choice := find_word(words, word)) is None:
            legal = f"the moves are {', '.join(words)}" if words else "the game is over"
            raise InputError(f"{word[:40]!r} is illegal: {legal}")
        line.append(children[choice])

    @property
    def position(self) -> Position:
        if not self.line:
            raise InputError("the position is unknown, since the last one was refused")
        return self.line[-1]

    @property
    def is_first_to_move(self) -> bool:
        """Player 1 is the one who starts, whichever seat that is."""
        return not self.line or bool(self.line[-1][-1] == self._game.rules.start[-1])

    def answer(self, question: str) -> str:
        if question not in _WITHOUT_POSITION:
            raise InputError("the questions are gameover, p1turn and result")
        if not self.line:
            return _WITHOUT_POSITION[question]
        is_over = ending_at(self._game.rules, self.line[:-1], self.position) is not None
        if question != "result":
            return str(is_over if question == "gameover" else self.is_first_to_move).lower()
        if points := self._game.outcome(self.position):
            return "p1win" if (points > 0) == self.is_first_to_move else "p2win"
        return "draw" if is_over else "none"


def _read_limits(words: Sequence[str]) -> dict[str, int]:
    names = "depth|nodes|movetime|movestogo|p[12]time|p[12]inc"
    found = re.findall(rf"\b({names}) (-?[0-9]{{1,18}})\b", " ".join(words))
    return {name: max(1, int(number)) for name, number in found}


class _UgiEngine:
    def __init__(self, game: Game, player: Player, seed: int, write: Callable[[str], None]) -> None:
        self._game, self._player, self._seed, self._write = game, player, seed, write
        self._board, self._games, self._is_ready = _Board(game), 0, False
        self._luck = ""
        self._can_search = isinstance(player, GreedyPlayer | SearchingPlayer)
        self.stopped = threading.Event()

    def obey(self, name: str, words: list[str]) -> None:
        """As in UCI, a command that is not understood is ignored."""
        commands: dict[str, Callable[[], None]] = {
            "ugi": self._introduce,
            "isready": self._get_ready,
            "uginewgame": self._new_game,
            "setoption": lambda: self._set_option(" ".join(words)),
            "position": lambda: self._board.set_up(words),
            "query": lambda: self._write(f"response {self._board.answer(''.join(words))}"),
            "go": lambda: self._write(f"bestmove {self._go(words)}"),
        }
        try:
            commands.get(name, lambda: None)()
        except InputError as error:
            self._write(f"info string Error in {name}: {' '.join(str(error).split())}")
            # The controller waits for these, whatever else it is told.
            if owed := {"go": f"bestmove {NULL_MOVE}", "query": "response none"}.get(name):
                self._write(owed)

    def _introduce(self) -> None:
        self._write(f"id name Sparring {VERSION} {' '.join(self._player.name.split())}")
        self._write("id author Sparring")
        self._write(f"option name {LUCK} type string default <empty>")
        self._write("ugiok")

    def _brief_players(self) -> list[Player]:
        """The player under tiny limits of each kind. Engines and move functions are left out."""
        if not self._can_search:
            return [] if isinstance(self._player, PickingPlayer) else [self._player]
        kinds = [{"movetime": 1}, {"p1time": 1, "p2time": 1}]
        # Node and depth limits are not timed, and with slow rules they take long to calibrate.
        kinds += [] if self._game.is_interpreted else [{"nodes": 10}, {"depth": 2, "movetime": 1}]
        return [self._limited(limits) for limits in kinds]

    def _rehearse(self) -> None:
        """Move once under each kind of limit, so that no later move has to compile or calibrate."""
        game = self._game
        turns = random_turns(game, game.start(), game.rules.max_plies, np.random.default_rng(0))
        if turn := next((turn for turn in turns if len(turn.children) > 1), None):
            move_words(game, turn.position)
            self._player.line_to(turn.position, ())
            for player in self._brief_players():
                player.choose(turn.position, 0, turn.children, 0, [game.start()])

    def _get_ready(self) -> None:
        if not self._is_ready:
            self._is_ready, _ = True, self._player.agent
            # Only Sparring sets `LUCK`, and it has no game clock that compiling could run down.
            if not self._luck:
                self._rehearse()
            gc.freeze()  # scanning all that compiling leaves would take longer than a quick move
        self._write("readyok")

    def _new_game(self) -> None:
        self._board, self._games = _Board(self._game), self._games + 1

    def _set_option(self, text: str) -> None:
        if found := re.fullmatch(rf"name {LUCK} value (.*)", text):
            self._luck = found[1]

    def _limited(self, limits: dict[str, int]) -> Player:
        """A depth, nodes or a time replaces the player's own search, and a clock only caps it."""
        if not self._can_search:
            return self._player
        side = "p1" if self._board.is_first_to_move else "p2"
        player, left = self._player, limits.get(f"{side}time")
        most = {"depth": MAX_DEPTH, "nodes": MAX_NODES, "movetime": int(1000 * MAX_SECONDS)}
        depth, nodes, time = (limits.get(n) and min(limits[n], most[n]) for n in most)
        with contextlib.suppress(InputError):  # a tree search has no depth
            if nodes or time:
                seconds = time / 1000 if time else None
                player = searching(player, Budget(nodes=nodes, seconds=seconds, depth=depth))
            elif depth:
                player = searching(player, depth)
        if left is None:
            return player
        increment, moves_to_go = limits.get(f"{side}inc", 0), limits.get("movestogo")
        return within(player, seconds_for_move(left / 1000, increment / 1000, moves_to_go))

    def _searches(self, words: list[str]) -> Iterator[Player]:
        """The players to ask in turn. The last one to finish before `stop` gives the move."""
        if "infinite" not in words or not self._can_search:
            yield self._limited(_read_limits(words))
            return
        nodes = _FIRST_NODES
        while nodes <= MAX_NODES:
            yield searching(self._player, Budget(nodes=nodes))
            nodes *= 2

    def _think(self, words: list[str], position: Position, children: Positions) -> int:
        keys, self._luck, choice = self._luck, "", None
        own = stream_key(self._seed, "engine", self._games, len(self._board.line))
        past = self._board.line[:-1]

        def ask(player: Player) -> int:
            luck = read_luck(keys, player)
            return player.choose(position, 0, children, own if luck is None else luck, past)

        stoppable = stopping_on(self.stopped) if self._can_search else contextlib.nullcontext()
        with stoppable, contextlib.suppress(CancelledError):
            for player in self._searches(words):
                choice = ask(player)
        if choice is None:
            choice = ask(searching(self._player, Budget(nodes=_FIRST_NODES)))
        return choice

    def _go(self, words: list[str]) -> str:
        position = self._board.position
        names, children = move_words(self._game, position)
        move = names[self._think(words, position, children)] if names else NULL_MOVE
        if "infinite" in words:
            self.stopped.wait()
        return move


def serve_ugi(
    game: Game, player: Player, seed: int, lines: Iterable[str], write: Callable[[str], None]
) -> None:
    """Answer until `quit` or the end of `lines`. Searches run on a thread, so `stop` is heard."""
    one_line = threading.Lock()

    def write_whole(text: str) -> None:
        with one_line:
            write(text)

    engine, is_endless = _UgiEngine(game, player, seed, write_whole), False
    search: Future[None] = Future()
    search.set_result(None)

    def finish(patience: float | None) -> None:
        if is_endless or wait([search], patience).not_done:
            engine.stopped.set()
        search.result()
        engine.stopped.clear()

    with ThreadPoolExecutor(1) as thinker:
        try:
            for line in lines:
                first, *words = line.split() or [""]
                name = first.lower()
                if name == "isready" and not search.done():
                    write_whole("readyok")
                    continue
                finish({"stop": 0, "quit": PATIENCE_SECONDS}.get(name))
                if name == "quit":
                    return
                if name == "go":
                    search, is_endless = (
                        thinker.submit(engine.obey, name, words),
                        "infinite" in words,
                    )
                else:
                    engine.obey(name, words)
            finish(None)
        finally:
            engine.stopped.set()
            gc.unfreeze()
