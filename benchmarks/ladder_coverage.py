"""How often the ladder's interval holds the truth: `python -m benchmarks.ladder_coverage [TRIALS]`.

First for simulated players, and then for `mcts:N` in tic-tac-toe, which equals N by definition.
"""

import sys
from pathlib import Path

import numpy as np

import sparring
from sparring.arena.ladder import ladder_strength

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import ladder_games

KINDS = "decisive", "drawish", "solvable", "first_seat_wins", "lucky"


def summary(found) -> str:
    held = np.mean([ladder_games.holds(strength, truth) for truth, strength in found])
    spans = [(strength.interval[1] or np.inf) / strength.interval[0] for _, strength in found]
    median = np.quantile(spans, 0.5, method="lower")
    return f"{held:.1%} of {len(found):,}; the median interval spans a factor of {median:.1f}"


if __name__ == "__main__":
    trials, generator = int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0)
    for kind in KINDS:
        for games in (30, 200):
            found = ladder_games.simulate(getattr(ladder_games, kind), games, trials, generator)
            print(f"{kind}, {games} games: {summary(found)}", flush=True)
    for playouts in (20, 30, 100, 300):
        player = sparring.load_player("tic-tac-toe", f"mcts:{playouts}")
        found = [
            (playouts, ladder_strength(player, key=key, most_playouts=4096, workers=1))
            for key in range(trials // 5)
        ]
        print(f"tic-tac-toe, {player.name}: {summary(found)}", flush=True)
