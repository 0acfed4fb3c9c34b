"""Whether exported players pick Sparring's moves, in a Python that has NumPy alone.

Run as `python -m benchmarks.exported_players PYTHON GAME.py...`. Each kind of model is trained
briefly, and asked about 1,000 distinct positions of random games that have a choice of moves.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import sparring
from sparring.gamefile.layout import player_to_move

POSITIONS, DEEP_POSITIONS = 1000, 100
TRAINING = {
    "linear": ("td", {"games": 3000}),
    "mlp": ("td", {"games": 3000}),
    "ntuple": ("td", {"games": 3000}),
    "rbf": ("hill-climb", {"generations": 200}),
    "alphazero": ("alphazero", {"games": 100, "model": "mlp"}),
    "automatic": (None, {"minutes": 0.05, "model": None}),
}
ASK = """
import importlib.metadata, json, sys, player
assert {d.name for d in importlib.metadata.distributions()} <= {"numpy", "pip", "setuptools"}
json.dump([player.best_move(*question) for question in json.load(sys.stdin)], sys.stdout)
"""


def sample(game) -> list[np.ndarray]:
    random, found = np.random.default_rng(0), {}
    while len(found) < 4 * POSITIONS:
        position = game.start()
        while len(children := game.children(position)):
            found |= {position.tobytes(): position} if len(children) > 1 else {}
            position = children[random.integers(len(children))]
    return list(random.permutation(list(found.values()))[:POSITIONS])


def compare(python: str, folder: Path, game, positions, depth: int) -> str:
    questions = [(game.own_board(p).tolist(), player_to_move(p), None, depth) for p in positions]
    answers = subprocess.check_output(
        [python, "-E", "-c", ASK], input=json.dumps(questions), cwd=folder, text=True
    )
    player, same, tied = sparring.load_player(game, folder / "run", depth=depth), 0, 0
    for position, move in zip(positions, json.loads(answers), strict=True):
        results = {json.dumps(move): child for move, child in game.own_moves(position, 0)}
        theirs = game.format_position(results[json.dumps(move)])
        ranked = sparring.moves(game, game.format_position(position), player=player).moves
        chosen, best = next(each for each in ranked if each.position == theirs), ranked[0]
        same += chosen is best
        is_tie = chosen.proven == best.proven and abs(chosen.value - best.value) < 1e-6
        tied += chosen is not best and is_tie
    return f"@{depth}: {same} the same, {tied} tied, {len(positions) - same - tied} different"


def main(python: str, *files: str) -> None:
    for game in map(sparring.load_game, files):
        positions = sample(game)
        for kind, (method, length) in TRAINING.items():
            with tempfile.TemporaryDirectory() as name:
                folder, settings = Path(name), {"model": kind, "workers": 1, **length}
                settings = {key: value for key, value in settings.items() if value is not None}
                sparring.train(game, method, out=folder / "run", **settings)
                result = sparring.export(folder / "run", folder / "player.py", game=game)
                one = compare(python, folder, game, positions, 1)
                two = compare(python, folder, game, positions[:DEEP_POSITIONS], 2)
            print(f"{game.name} {kind} ({result.encoding}) {one}; {two}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
