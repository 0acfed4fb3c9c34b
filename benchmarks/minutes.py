"""Whether more minutes and more workers make a stronger player. Players meet without search.

    python -m benchmarks.minutes more     # 1 minute and then 4 in all, against 1 and against 4
    python -m benchmarks.minutes kept     # CPU time beside the minutes, in ../shared/games
    python -m benchmarks.minutes workers  # two workers against one, at equal CPU time
    python -m benchmarks.minutes lag      # the settings for 16 workers against those for one
    python -m benchmarks.minutes curve    # from 15 seconds to 30 minutes, with a figure

Runs are kept in `--folder`, and are not trained again.
"""

import argparse
import functools
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sparring
from benchmarks.yardsticks import MATCH_SEED, SHARED
from sparring.arena.match import MatchResult
from sparring.arena.survey import survey
from sparring.learn.automatic.recipe import recipe_for
from sparring.report.plots import new_figure
from sparring.wording import share

EXAMPLES = Path(__file__).parents[1] / "examples"
TOTALS = (0.25, 0.5, 1, 2, 4, 8, 15, 30)


@functools.cache
def _game(name: str):
    files = [file for folder in (SHARED, EXAMPLES) if (file := folder / f"{name}.py").exists()]
    return sparring.load_game(files[0] if files else name)


def _trained(folder: Path, name: str, minutes: float, seed: int, workers: int = 1) -> Path:
    out = folder / (f"{name}-{minutes:g}min-seed{seed}" + f"-{workers}workers" * (workers > 1))
    return sparring.train(_game(name), minutes=minutes, seed=seed, workers=workers, out=out).run


def _meet(name: str, a: object, b: object) -> MatchResult:
    plies = survey(_game(name)).opening_plies
    return sparring.match(
        _game(name), a, b, games=10_000, random_plies=plies, seed=MATCH_SEED, workers=1
    )


def _score(name: str, a: object, b: object) -> str:
    result = _meet(name, a, b)
    return f"{share(result.score, result.interval)} in {result.games:,} games"


def more(folder: Path, name: str, seed: int) -> str:
    first, out = _trained(folder, name, 1, seed), folder / f"{name}-1-then-4min-seed{seed}"
    if not out.exists():
        shutil.copytree(first, out)
    sparring.train(_game(name), minutes=4, seed=seed, workers=1, out=out)
    whole = _trained(folder, name, 4, seed)
    return f"against itself {_score(name, out, first)}; against 4 {_score(name, out, whole)}"


def kept(folder: Path, name: str, seed: int) -> str:
    """The whole command is timed, with its ladder, after a short run has compiled the game."""
    shares = []
    for minutes in (0.05, 1, 5):
        out, started = folder / f"{name}-{minutes:g}min-seed{seed}", time.process_time()
        shutil.rmtree(out, ignore_errors=True)
        sparring.train(
            _game(name), minutes=minutes, seed=seed, workers=1, out=out
        ).measure_strength()
        shares.append((time.process_time() - started) / (60 * minutes))
    return f"{shares[1]:.2f} of 1 minute, and {shares[2]:.2f} of 5"


def workers(folder: Path, name: str, seed: int) -> str:
    return _score(name, _trained(folder, name, 0.5, seed, 2), _trained(folder, name, 1, seed))


def lag(folder: Path, name: str, seed: int) -> str:
    """Both play the games of a one-minute run, which 16 workers would do in a few seconds."""
    game, alone = _game(name), _trained(folder, name, 1, seed)
    games, runs = sparring.open_run(alone).stages[0].ends, []
    recipe = recipe_for(sparring.load_model(alone / "model.safetensors", game), survey(game))
    for count in (16, 1):
        settings = recipe.shared(game, count, games).settings(games)
        settings |= {"sample_every": games, "rate_every": games, "benchmark": "random"}
        out = folder / f"{name}-as-for-{count}-seed{seed}"
        runs.append(
            sparring.train(game, "td", games=games, seed=seed, workers=1, out=out, **settings).run
        )
    return _score(name, *runs)


def curve(folder: Path, names: list[str], seed: int) -> None:
    """One run is given each total in turn. Each stage's player meets that of the stage before."""
    figure, (axes,) = new_figure("minutes of training, on one core", "Elo", percent=False)
    for name in names:
        game, out = _game(name), folder / f"{name}-curve-seed{seed}"
        had = sparring.open_run(out).stages[-1].minutes if out.exists() else 0
        for minutes in (each for each in TOTALS if each >= had):
            sparring.train(game, minutes=minutes, seed=seed, workers=1, out=out)
        run = sparring.open_run(out)
        players = [run.champion(game, stage.ends) for stage in run.stages]
        results = [_meet(name, *pair) for pair in zip(players[1:], players, strict=False)]
        for minutes, result in zip(TOTALS[1:], results, strict=True):
            print(f"{name}, {minutes:g} minutes: {share(result.score, result.interval)}")
        scores = np.array([[0.5] * 3, *([each.score, *each.interval] for each in results)])
        gains = 400 * np.log10(scores / (1 - scores))
        errors = np.sqrt(np.cumsum(np.square(gains[:, 2] - gains[:, 1]))) / 2
        axes.errorbar(TOTALS, np.cumsum(gains[:, 0]), errors, marker="o", label=game.name)
    axes.set_xscale("log")
    axes.set_xticks(TOTALS, [f"{each:g}" for each in TOTALS])
    axes.minorticks_off()
    axes.set_ylabel("Elo above the 15-second player")
    axes.legend(frameon=False)
    figure.savefig(folder / "minutes.png", dpi=130)


STUDIES: dict[Callable, list[str]] = {
    more: ["checkers", "connect_four", "hex", "minichess"],
    kept: sorted(file.stem for file in SHARED.glob("*.py")),
    workers: ["backgammon", "connect_four", "othello"],
    lag: ["backgammon", "connect_four", "othello"],
    curve: ["connect_four", "minichess"],
}


def main() -> None:
    studies = {study.__name__: study for study in STUDIES}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("names", nargs="*", metavar="GAME")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--folder", type=Path, default=Path("results/minutes"))
    given = parser.parse_args()
    study = studies[given.study]
    names, seeds = given.names or STUDIES[study], given.seeds or [1, 2, 3]
    if study is curve:
        return curve(given.folder, names, seeds[0])
    for name in names:
        for seed in seeds[:1] if study is kept else seeds:
            print(f"{name}, seed {seed}: {study(given.folder, name, seed)}", flush=True)


if __name__ == "__main__":
    main()
