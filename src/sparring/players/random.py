"""Every distinct move is equally likely."""

from sparring.games.contest import Contest
from sparring.games.domain import Domain
from sparring.games.past import Line
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.random import below
from sparring.kernel.types import Position, Positions, Scratch
from sparring.players.contestant import ContestPlayer
from sparring.players.player import Mover, Player, nothing_to_learn


@kernel
def _choose(
    agent: Mover,
    rules: Rules,
    line: Line,
    position: Position,
    roll: int,
    children: Positions,
    key: int,
    scratch: Scratch,
) -> int:
    return below(key, 0, len(children))


class RandomPlayer(Player):
    def compile_agent(self) -> Mover:
        return Mover(load=nothing_to_learn, fresh_luck=True, choose=_choose, is_blind=True)

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        return list(range(len(children)))


def create(game: Domain) -> Player:
    if isinstance(game, Contest):
        return ContestPlayer("random", game, None)
    return RandomPlayer("random", game)
