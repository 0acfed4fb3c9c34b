"""Any engine that speaks the Universal Game Interface, as `ugi.md` of kz04px/cutegames gives it."""

import re

from sparring.kernel.types import Position, Positions
from sparring.outside.engines.command import LUCK, CommandPlayer, CommandSession
from sparring.outside.engines.process import EngineProcess
from sparring.outside.engines.words import find_word
from sparring.search.budget import Budget

USUAL_LIMIT = Budget(seconds=0.1)
_READY, _BEST = re.compile(r"readyok\b"), re.compile(r"bestmove\b\s*(\S*)")
_OPTION = r"option\s+name\s+(.+?)(?:\s+type\s+(\w+)(.*))?$"


def _go(limit: int | Budget | None) -> str:
    if not isinstance(limit, Budget):
        return "go" if limit is None else f"go depth {limit}"
    milliseconds = limit.seconds and max(1, round(1000 * limit.seconds))
    limits = {"depth": limit.depth, "nodes": limit.nodes, "movetime": milliseconds}
    return "go" + "".join(f" {name} {value}" for name, value in limits.items() if value)


def position_command(first: str, moves: list[str]) -> str:
    return " ".join(["position", first, *["moves"] * bool(moves), *moves])


class UgiSession(CommandSession):
    """UGI is UCI with another name for its greeting, so this speaks both."""

    def __init__(self, process: EngineProcess, player: CommandPlayer["UgiSession"]) -> None:
        super().__init__(process, player)
        self._offered: dict[str, tuple[str, str, str]] = {}
        """Each option's name, type and range, by its name in lower case."""
        self._line: list[str] = []
        """The start and moves last sent by `position`. A line that extends it is the same game."""

    def has_option(self, name: str) -> bool:
        return name.lower() in self._offered

    def synchronise(self) -> None:
        self.process.send("isready")
        self.process.expect(_READY)

    def new_game(self) -> None:
        self.process.send(f"{self.player.prefix}newgame")
        self.synchronise()

    def greet(self) -> None:
        self.process.send(greeting := self.player.prefix)
        while (found := self.process.expect(re.compile(rf"{greeting}ok\b|{_OPTION}")))[1]:
            self._offered[found[1].lower()] = found[1], found[2] or "", found[3] or ""
        if self.has_option(LUCK):
            self.process.send(f"setoption name {LUCK} value 0")  # marks the caller as Sparring
        for name, value in self.player.options.items():
            self._set_option(name, value)
        self.synchronise()

    def _set_option(self, name: str, value: str) -> None:
        """An engine ignores a wrong name or value, so both are checked against its own list."""
        if not self.has_option(name):
            raise self.unknown("option", name, [each[0] for each in self._offered.values()])
        name, kind, details = self._offered[name.lower()]
        choices = {"combo": re.split(r"\s+var\s+", details)[1:], "check": ["true", "false"]}
        if kind in choices:
            if (index := find_word(choices[kind], value)) is None:
                raise self.unknown(name, value, choices[kind])
            value = choices[kind][index]
        elif kind == "spin":
            ends = dict(re.findall(r"\b(min|max)\s+(-?\d+)\b", details))
            low, high = (float(ends.get(*end)) for end in (("min", "-inf"), ("max", "inf")))
            if not (re.fullmatch(r"-?[0-9]{1,18}", value) and low <= int(value) <= high):
                wanted = f"a whole number from {low:.0f} to {high:.0f}"
                raise self.bad_option(f"takes {wanted} for {name}, not {value!r}")
        self.process.send(f"setoption name {name}" + f" value {value}" * (kind != "button"))

    def set_up(self, position: Position) -> None:
        # Each engine has its own FEN, so moves from the start are sent wherever there are any.
        history, game = self.player.history(position), self.player.game
        first = (
            "startpos" if history.first is None else f"fen {game.format_position(history.first)}"
        )
        line = [first, *history.moves]
        if not self._line or line[:-1][: len(self._line)] != self._line:
            self.new_game()
        self.process.send(position_command(first, history.moves))
        self._line = line

    def best_move(self, position: Position, key: int) -> str:
        limit, is_ours = self.player.limit, self.has_option(LUCK)
        if is_ours:
            fresh = self.player.fresh_key(position, key)
            self.process.send(f"setoption name {LUCK} value {key} {fresh}")
        self.process.send(_go(USUAL_LIMIT if limit is None and not is_ours else limit))
        return self.process.expect(_BEST)[1]

    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        self.set_up(position)
        answer, (words, legal) = self.best_move(position, key), self.player.move_words(position)
        if (choice := find_word(words, answer)) is None:
            raise self.illegal(answer, words)
        return int((children == legal[choice]).all(axis=1).argmax())


class UgiPlayer(CommandPlayer[UgiSession]):
    prefix, example, title = "ugi", "./engine", "UGI"
    refusal = "{name} has its own search: give it a depth, nodes or a time"

    @classmethod
    def takes(cls, limit: int | Budget) -> bool:
        return not (isinstance(limit, Budget) and limit.tree)

    def new_session(self) -> UgiSession:
        return UgiSession(self.new_process(), self)
