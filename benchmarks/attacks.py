"""What `exploit` finds, and what a league mends.

    python -m benchmarks.attacks exact   # beside the best reply, in games that can be solved
    python -m benchmarks.attacks strong  # five-minute players, without search and at @2000n
    python -m benchmarks.attacks league  # a league's further training beside plain self-play's

Runs are kept in `--folder`, and are not trained again.
"""

import argparse
import itertools
from pathlib import Path

import sparring
from benchmarks.yardsticks import MATCH_SEED, SHARED
from sparring.arena.survey import survey
from sparring.diagnose.advice import LEAGUE_SEASON
from sparring.learn.self_play.schedule import falling
from sparring.wording import share

EXAMPLES = Path(__file__).parents[1] / "examples"
SMALL = {
    "tic-tac-toe": "tic-tac-toe",
    "four-4x4": f"{EXAMPLES}/connect_four.py:columns=4,rows=4",
    "kalah-3x2": f"{Path(__file__).parent}/games/kalah_sizes.py:pits=3,seeds=2",
    "pig-50": f"{EXAMPLES}/pig.py:goal=50",
    "ur-2": f"{EXAMPLES}/ur.py:pieces=2",
}
LARGE = {
    "connect_four": f"{EXAMPLES}/connect_four.py",
    "hex": f"{SHARED}/hex.py",
    "checkers": f"{SHARED}/checkers.py",
}
FOR_LEAGUES = {
    "tic-tac-toe": (SMALL["tic-tac-toe"], 20_000),
    "four-4x4": (SMALL["four-4x4"], 40_000),
    "connect_four": (LARGE["connect_four"], 400_000),
}
"""With the games of first training. The league adds as many."""
_QUIET = {"workers": 1, "benchmark": "random", "rate_games": 2, "sample_every": 10**9}


def _attack(game: str, victim: object, out: Path, minutes: float = 1):
    return sparring.exploit(game, victim, out=out, minutes=minutes, seed=MATCH_SEED, workers=1)


def exact(folder: Path, seeds: list[int]) -> None:
    for name, game in SMALL.items():
        victim = sparring.train(game, "td", games=1000, out=folder / name, **_QUIET).run
        found = _attack(game, victim, folder / f"{name}-attack")
        most = 1 - sparring.exact(game, victim).worst_score
        score = sparring.exact(game, found.run, victim).score
        sound = _attack(game, "perfect", folder / f"{name}-attack-on-perfect", 0.25)
        print(
            f"{name}: exactly {score:.1%} of a possible {most:.1%}, which is "
            f"{(score - 0.5) / (most - 0.5):.0%} of the gain. {sound.conclusion}",
            flush=True,
        )


def strong(folder: Path, seeds: list[int]) -> None:
    for name, game in LARGE.items():
        run = folder / f"{name}-5min-seed{seeds[0]}"
        sparring.train(game, minutes=5, seed=seeds[0], workers=1, out=run)
        for search in ("", "@2000n"):
            found = _attack(game, f"{run}{search}", folder / f"{name}-attack{search[1:]}")
            print(f"{name}: {found.conclusion}", flush=True)


def _trained(game: str, games: int, seed: int, out: Path, **more: object) -> sparring.TrainResult:
    plies = survey(sparring.load_game(game)).opening_plies
    more |= {"model": "ntuple", "learning_rate": falling(0.5, games), "random_opening": plies}
    return sparring.train(game, "td", games=games, seed=seed, out=out, **_QUIET, **more)


def league(folder: Path, seeds: list[int]) -> None:
    """Both further runs play as many games in all, the attackers' included."""
    for (name, (game, games)), seed in itertools.product(FOR_LEAGUES.items(), seeds):
        runs = [folder / f"{name}-seed{seed}-{part}" for part in ("first", "plain", "league")]
        _trained(game, games, seed, runs[0])
        mended = _trained(game, games, seed, runs[2], start=runs[0], league=LEAGUE_SEASON)
        _trained(game, mended.games, seed, runs[1], start=runs[0])
        for run in runs[1:]:
            found = _attack(game, run, Path(f"{run}-attack"), 0.25)
            rung = sparring.match(game, run, "mcts:200", games=400, seed=MATCH_SEED, workers=1)
            print(
                f"{run.name}: a quarter of a minute's attack scores {found.score:.0%}, and it "
                f"scores {share(rung.score, rung.interval)} against mcts:200",
                flush=True,
            )


def main() -> None:
    studies = {study.__name__: study for study in (exact, strong, league)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--folder", type=Path, default=Path("results/attacks"))
    given = parser.parse_args()
    studies[given.study](given.folder, given.seeds)


if __name__ == "__main__":
    main()
