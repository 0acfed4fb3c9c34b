"""The engine's side of the Universal Game Interface (`ugi.md` of kz04px/cutegames)."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.interrupt import stopping_on
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, read_luck
from sparring.outside.engines.words import NULL_MOVE, find_word, move_words
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.protocols.clock import seconds_for_move
from sparring.search.budget import MAX_DEPTH, MAX_NODES, MAX_SECONDS, Budget
from sparring.search.player import SearchingPlayer, searching, within
from sparring.version import VERSION

COMMANDS = ("ugi", "isready", "uginewgame", "position", "setoption", "query")
PATIENCE_SECONDS = 2.0
"""`quit` lets a search go on for so long, since a script sends it straight after `go`."""
_FIRST_NODES = 1000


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
            start = self._game.parse_position(" ".join(words[1:end]))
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

    def answer(self, question: str) -> str:
        points, is_first = self._game.outcome(self.position), not self.position[-1]
        if points is None and len(self.line) > self._game.rules.max_plies:
            points = 0.0
        if question == "result":
            winner = "p1win" if points and (points > 0) == is_first else "p2win"
            return "none" if points is None else winner if points else "draw"
        answers = {"p1turn": is_first, "gameover": points is not None}
        if question not in answers:
            raise InputError("the questions are gameover, p1turn and result")
        return str(answers[question]).lower()


def _read_limits(words: Sequence[str]) -> dict[str, int]:
    names = "depth|nodes|movetime|movestogo|p[12]time|p[12]inc"
    found = re.findall(rf"\b({names}) (-?[0-9]{{1,18}})\b", " ".join(words))
    return {name: max(1, int(number)) for name, number in found}


class _UgiEngine:
    def __init__(self, game: Game, player: Player, seed: int, write: Callable[[str], None]) -> None:
        self._game, self._player, self._seed, self._write = game, player, seed, write
        self._board, self._games, self._is_compiled = _Board(game), 0, False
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

    def _get_ready(self) -> None:
        """Compile now what the first move would otherwise spend its time on."""
        if not self._is_compiled:
            start, self._is_compiled = self._game.start(), True
            # Only Sparring sends luck, and it keeps no clock that compiling could run down.
            if self._can_search and not self._luck:
                quick = within(self._player, 0.001)
                quick.choose(start, 0, self._game.children(start), 0)
            _ = self._player.agent
        self._write("readyok")

    def _new_game(self) -> None:
        self._board, self._games = _Board(self._game), self._games + 1

    def _set_option(self, text: str) -> None:
        if found := re.fullmatch(rf"name {LUCK} value (.*)", text):
            self._luck = found[1]

    def _limited(self, limits: dict[str, int], seat: int) -> Player:
        """A depth, nodes or a time replaces the player's own search, and a clock only caps it."""
        if not self._can_search:
            return self._player
        player, left = self._player, limits.get(f"p{seat + 1}time")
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
        increment, moves_to_go = limits.get(f"p{seat + 1}inc", 0), limits.get("movestogo")
        return within(player, seconds_for_move(left / 1000, increment / 1000, moves_to_go))

    def _searches(self, words: list[str], seat: int) -> Iterator[Player]:
        """The players to ask in turn; the last to finish before `stop` has its way."""
        if "infinite" not in words or not self._can_search:
            yield self._limited(_read_limits(words), seat)
            return
        nodes = _FIRST_NODES
        while nodes <= MAX_NODES:
            yield searching(self._player, Budget(nodes=nodes))
            nodes *= 2

    def _think(self, words: list[str], position: Position, children: Positions) -> int:
        keys, self._luck, choice = self._luck, "", None
        own = stream_key(self._seed, "engine", self._games, len(self._board.line))

        def ask(player: Player) -> int:
            luck, past = read_luck(keys, player), self._board.line[:-1]
            return player.choose(position, 0, children, own if luck is None else luck, past)

        stoppable = stopping_on(self.stopped) if self._can_search else contextlib.nullcontext()
        with stoppable, contextlib.suppress(CancelledError):
            for player in self._searches(words, int(position[-1])):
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
