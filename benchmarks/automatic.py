"""How strong five minutes of `sparring train GAME` make a player, on one core.

    python -m benchmarks.automatic FOLDER [GAME[:SEED]…]

It keeps each run and each result in FOLDER, so the same command goes on after a stop.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sparring
from benchmarks.commands import run_command
from benchmarks.solved import mistakes
from benchmarks.twins import against_bot
from sparring.arena.match import MatchResult
from sparring.report.plots import draw_level, new_figure

EXAMPLES = Path(__file__).parents[1] / "examples"
MINUTES, SEEDS = 5, (1, 2, 3)
AGAINST_BOT = {
    "connect_four": ("@20ms",),
    "hex": ("@20ms", ""),
    "kalah": ("@20ms", ""),
    "checkers": ("@20ms",),
}
AGAINST_TD = {
    "ur": {},
    "tic-tac-toe": {"openings": 4},
    "othello": {"openings": 5},
    "backgammon": {},
}
"""The options of each match. Games without dice need openings to differ."""
MATCH_SEED, _TD_SEED, _TD_GAMES = 2026, 4, 20_000
Figures = dict[str, Any]


def game_named(name: str) -> str:
    file = EXAMPLES / f"{name}.py"
    return str(file) if file.exists() else name


def kept(path: Path, measure: Callable[[], Figures]) -> Figures:
    if not path.exists():
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())


def _trained(game: str, run: Path, seed: int) -> Figures:
    options = f"--minutes={MINUTES}", "--workers=1", f"--seed={seed}", f"--out={run}"
    cost = run_command("train", game, *options)
    return {"games": cost.result["steps"], "seconds": cost.cpu_seconds, "MB": cost.megabytes}


def _plain_td(game: str, run: Path) -> Path:
    """`td` with its defaults, which gets all the minutes for learning."""
    rarely = {"sample_every": 10**9, "rate_every": 10**9, "rate_games": 2}
    games = sparring.open_run(run).champion_steps[-1] if run.exists() else 10_000
    while True:
        result = sparring.train(
            game, "td", out=run, games=games, seed=_TD_SEED, workers=1, **rarely
        )
        if result.cpu_seconds >= 60 * MINUTES:
            return run
        games = round(games * min(8, 1.01 * 60 * MINUTES / result.cpu_seconds))


def scored(result: MatchResult) -> Figures:
    return {"score": result.score, "interval": result.interval, "games": result.games}


def _mistakes(player: str) -> Figures:
    found = mistakes(player)
    return {"share": found.share, "in words": str(found)}


def _curve(game: str, run: Path) -> Figures:
    opened, rules = sparring.open_run(run), sparring.load_game(game)
    steps = opened.champion_steps
    rows = sorted({1, 2, 3, *range(len(steps) - 1, 0, -4)})
    shares = [mistakes(opened.champion(rules, steps[row])).share for row in rows]
    return {"seconds": opened.metrics["cpu_seconds"][rows].tolist(), "shares": shares}


def _measures(name: str, seed: int, folder: Path) -> Iterator[tuple[str, Callable[[], Figures]]]:
    game, run = game_named(name), folder / f"{name}-{seed}"
    yield "training", lambda: _trained(game, run, seed)
    if name == "connect_four":
        yield "curve", lambda: _curve(game, run)
        for budget in ("", "@50ms"):
            yield f"mistakes{budget}", lambda at=budget: _mistakes(f"{run}{at}")
    for budget in AGAINST_BOT.get(name, ()):
        yield f"bot{budget}", lambda at=budget: scored(against_bot(game, f"{run}{at}", seed=seed))
    if name in AGAINST_TD:
        options = AGAINST_TD[name] or {"games": _TD_GAMES}

        def against_td() -> Figures:
            rival = _plain_td(game, folder / f"{name}-td")
            return scored(sparring.match(game, run, rival, seed=MATCH_SEED, workers=1, **options))

        yield "td", against_td


def _plot(folder: Path) -> None:
    figure, (axes,) = new_figure("CPU seconds of learning", "mistakes without search")
    for seed in SEEDS:
        if (path := folder / f"connect_four-{seed} curve.json").exists():
            curve = json.loads(path.read_text())
            axes.plot(curve["seconds"], curve["shares"], marker="o", label=f"seed {seed}")
    if axes.lines:
        draw_level(axes, mistakes("mcts:1000").share, "mcts:1000")
        axes.set(xlim=0, ylim=0)
        axes.legend(frameon=False)
        figure.savefig(folder / "connect-four-mistakes.png", dpi=110)


def main(folder: Path, wanted: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for entry in wanted or [*AGAINST_BOT, *AGAINST_TD]:
        name, _, one_seed = entry.partition(":")
        for seed in [int(one_seed)] if one_seed else SEEDS:
            for label, measure in _measures(name, seed, folder):
                figures = kept(folder / f"{name}-{seed} {label}.json", measure)
                print(f"{name}, seed {seed}, {label}: {figures}", flush=True)
        if name == "connect_four":
            _plot(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
