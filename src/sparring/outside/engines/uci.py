"""Any engine that speaks chess's Universal Chess Interface, in a game that names moves as it does.

UCI has no answer to an illegal move: an engine drops it, and all that follow. So each new move is
checked by `d`, which makes Stockfish and its kin print their position, and which the protocol tells
other engines to ignore.
"""

import re

from sparring.kernel.types import Position
from sparring.outside.engines.ugi import UgiPlayer, UgiSession, position_command
from sparring.outside.engines.words import NULL_MOVE, find_word
from sparring.outside.picking import History

_STATE = re.compile(r"readyok\b|fen\s*:\s*(.+)|(.*\b(?:illegal|invalid) move\b.*)", re.IGNORECASE)
_NO_MOVE = ("", "(none)", "none", "null", "a1a1", NULL_MOVE)


class _UciSession(UgiSession):
    _checked: list[str] | None = None
    """The moves that the engine is known to have taken in this game."""
    _fen: str | None = None
    """The engine's position after those moves, if it reports one."""

    def _show(self, moves: list[str]) -> tuple[str | None, str | None]:
        """Set up `moves`. Gives the engine's FEN and its complaint, if it has either."""
        fen = complaint = None
        self.process.send(f"{position_command('startpos', moves)}\nd\nisready", "'isready'")
        while (found := self.process.expect(_STATE, keep_talk=False)).lastindex:
            fen, complaint = found[1] or fen, found[2] or complaint
        return fen, complaint

    def set_up(self, position: Position) -> None:
        history, checked = self.history_from_start(position), self._checked
        if checked is None or history.moves[:-1][: len(checked)] != checked:
            self.new_game()
            checked, self._fen = [], self._show([])[0]
        for ply in range(len(checked), len(history.moves)):
            fen, complaint = self._show(history.moves[: ply + 1])
            if complaint or (fen is not None and fen == self._fen):
                answer = complaint or f"its position stays {fen}"
                raise self.refusal(history.positions[ply], history.moves[ply], answer)
            self._fen = fen
        self._checked = history.moves

    def _shortened(self, history: History) -> list[str]:
        """Moves to the same position that skip every detour, and so repeat nothing."""
        latest = {position.tobytes(): ply for ply, position in enumerate(history.positions)}
        moves, ply = [], latest[history.positions[0].tobytes()]
        while ply < len(history.moves):
            words, children = self.player.move_words(history.positions[ply])
            plies = [latest.get(child.tobytes(), 0) for child in children]
            ply = max(plies)
            moves.append(words[plies.index(ply)])
        return moves

    def best_move(self, position: Position, key: int) -> str:
        answer, words = super().best_move(position, key), self.player.move_words
        if answer.lower() in _NO_MOVE and find_word(words(position)[0], answer) is None:
            # The engine may end a game by repetition or the fifty-move rule, where ours goes on.
            self._show(self._shortened(self.player.history(position)))
            self._checked, answer = None, super().best_move(position, key)
        return answer

    def doubt(self, answer: str) -> str:
        if answer.lower() in _NO_MOVE:
            return "It takes the game to be over. "
        if self._fen is None and self._checked:
            return f"It may have ignored one of the moves before: {' '.join(self._checked[-8:])}. "
        return ""


class UciPlayer(UgiPlayer):
    prefix, example, title = "uci", "stockfish", "UCI"
    advice = "An engine that plays many games needs one named, as by --engine-option UCI_Variant=…"

    def new_session(self) -> UgiSession:
        return _UciSession(self.new_process(), self)
