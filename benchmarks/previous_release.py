"""Today's player against one of the previous release, which thinks in a process of its own.

    python -m benchmarks.previous_release OLD_CHECKOUT GAME GAMES OLD_PLAYER NEW_PLAYER...

Give both the same time, as in `runs/old@10ms runs/new@10ms`.
"""

import os
import subprocess
import sys

import sparring
from benchmarks.yardsticks import MATCH_SEED
from sparring.outside.picking import PickingPlayer
from sparring.wording import share

_SERVE = """
import sys, sparring
game = sparring.load_game(sys.argv[1])
player = sparring.load_player(game, sys.argv[2])
for line in sys.stdin:
    roll, key, text = line.strip().split(" ", 2)
    children = game.children(position := game.parse_position(text), int(roll))
    choice = player.choose(position, int(roll), children, int(key))
    print(game.format_position(children[choice]), flush=True)
"""


class OldPlayer(PickingPlayer):
    def __init__(self, game, process: subprocess.Popen) -> None:
        super().__init__("the previous release", game)
        self._process = process

    def pick(self, position, roll, children, key) -> int:
        text = self.game.format_position(position)
        print(roll, key % 2**62, text, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline().strip()
        return [self.game.format_position(child) for child in children].index(answer)


def main(checkout: str, name: str, games: str, old: str, *players: str) -> None:
    game, command = sparring.load_game(name), [sys.executable, "-c", _SERVE, name, old]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    options = {"games": int(games), "random_plies": 4 * (game.rules.max_rolls == 1), "workers": 1}
    with subprocess.Popen(
        command, env=os.environ | {"PYTHONPATH": f"{checkout}/src"}, **pipes
    ) as it:
        for new in players:
            result = sparring.match(game, new, OldPlayer(game, it), seed=MATCH_SEED, **options)
            print(f"{new}: {share(result.score, result.interval)} in {result.games:,} games")


if __name__ == "__main__":
    main(*sys.argv[1:])
