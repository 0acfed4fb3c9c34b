"""GNU Backgammon, through its `external` command: a FIBS board goes in, and a move comes out."""

import contextlib
import re
import socket

import numpy as np

from sparring.builtin.backgammon.board import BAR, MOVER, OFF, ROLLS, WAITING
from sparring.builtin.backgammon.move_text import find_move
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.games.past import Past
from sparring.kernel.types import Doubles, Position, Positions
from sparring.outside.engines.player import EnginePlayer, Session
from sparring.outside.engines.process import EngineProcess, find_program
from sparring.players.greedy import finished_value
from sparring.search.budget import Budget

MAX_DEPTH = 5
_LISTENING, _ANY_LINE = re.compile(r".*Waiting for a connection"), re.compile(r".*")
_EVALUATION = re.compile(r"(?:\S+ ){5}(-?\d+\.\d+)")


def fibs_board(position: Position, dice: tuple[int, int]) -> str:
    """A money game's board, with the mover's checkers positive and running from 24 to 1."""
    own, other = position[MOVER:].tolist(), position[WAITING:].tolist()
    points = [-other[BAR], *(own[n] - other[BAR - n] for n in range(1, BAR)), own[BAR]]
    # Both sides may double, or GNU Backgammon takes the cube to be on offer.
    cube, colour_and_direction = (1, 1, 1, 0), (1, -1, OFF, BAR)
    tallies = (own[OFF], other[OFF], own[BAR], other[BAR], 0, 0, 0, 0)
    fields = (0, 0, 0, *points, 1, *dice, *dice, *cube, *colour_and_direction, *tallies)
    return "board:gnubg:sparring:" + ":".join(map(str, fields))


class _GnubgSession(Session):
    farewell = "exit"

    def __init__(self, process: EngineProcess, plies: int) -> None:
        super().__init__(process)
        self._plies = plies

    def greet(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        commands = (
            "set evaluation chequerplay type evaluation",
            f"set evaluation chequerplay evaluation plies {self._plies}",
            "set evaluation chequerplay evaluation cubeful off",
            "set jacoby off",  # or gammons would not count
            f"external 127.0.0.1:{port}",  # without a host it would listen on every interface
        )
        self.process.send("\n".join(commands), f"the request to listen on port {port}")
        self.process.expect(_LISTENING)
        self.process.talk_over(port)

    def _ask(self, text: str, request: str) -> str:
        self.process.send(text, request)
        return self.process.expect(_ANY_LINE).string

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        move = self._ask(fibs_board(position, ROLLS[roll]), "the request for a move")
        with contextlib.suppress(InputError):
            if (choice := find_move(position, children, move)) is not None:
                return choice
        raise self.process.fault(f"played the illegal move {move[:80]!r}")

    def equity(self, position: Position) -> float:
        """The points that the side to roll expects."""
        text = f"evaluation fibsboard {fibs_board(position, (0, 0))} plies {self._plies} cubeless"
        answer = self._ask(text, "the request for an evaluation")
        if not (found := _EVALUATION.fullmatch(answer)):
            raise self.process.fault(f"gave {answer[:80]!r} for an evaluation")
        return float(found[1])


class GnubgPlayer(EnginePlayer[_GnubgSession]):
    """Cubeless and noiseless. Our depth 1 is what GNU Backgammon calls 0-ply."""

    def __init__(self, game: Game, timeout: float, depth: int | None = None) -> None:
        super().__init__("gnubg" if depth is None else f"gnubg@{depth}", game, timeout)
        depth = 1 if depth is None else depth
        self._plies = check_count("the depth after gnubg@", depth, most=MAX_DEPTH) - 1
        self._program = find_program("gnubg", ": install GNU Backgammon (apt install gnubg)")

    def at_depth(self, depth: int | Budget) -> "GnubgPlayer":
        if isinstance(depth, Budget):
            raise InputError(f"gnubg takes only a depth, so it cannot search @{depth}")
        return GnubgPlayer(self.game, self.timeout, depth)

    def new_session(self) -> _GnubgSession:
        command = (self._program, "--tty", "--quiet", "--no-rc")
        # The C locale keeps its messages in English, and its decimal points as points. In a
        # shared home, copies race to create ~/.gnubg, and each empties ~/.history as it exits.
        process = EngineProcess(command, self.timeout, {"LC_ALL": "C"}, own_home=True)
        return _GnubgSession(process, self._plies)

    def values(self, position: Position, children: Positions, past: Past = ()) -> Doubles:
        with self.session(position, None) as session:
            outcomes = [self.game.outcome(child) for child in children]
            return -np.array(
                [
                    session.equity(child) if points is None else finished_value(points)
                    for child, points in zip(children, outcomes, strict=True)
                ]
            )


ENGINE = GnubgPlayer
