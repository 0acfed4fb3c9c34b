"""`diagnose`: why a run's self-play worked or stalled."""

from pathlib import Path

from sparring.arena.game_loop import Variant
from sparring.arena.match import pairs_for
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game, stored_game
from sparring.catalog.openings import load_openings
from sparring.diagnose.diagnosis import Diagnosis, examine
from sparring.diagnose.finding import CannotTell
from sparring.diagnose.replay import Replay
from sparring.errors import InputError, check_count
from sparring.games.interface.domain import Domain
from sparring.kernel.random import MAX_SEED
from sparring.models.file import check_rules
from sparring.progress import Progress, silent
from sparring.runs.folder import Run, open_run

MAX_GAMES = 100_000


def open_with_game(run: str | Path, game: GameLike | None) -> tuple[Run, Domain | None]:
    """A run that has a champion, and its rules if they are given or built in."""
    opened = open_run(run)
    if not opened.champion_steps:
        raise InputError(f"{run} has not reached its first checkpoint")
    rules = stored_game(opened.game) if game is None else load_game(game)
    if rules is not None:
        check_rules(opened.game, rules, f"the run {run}")
    return opened, rules


def _replay(
    run: Run, game: Domain | None, pairs: int, seed: int, workers: int
) -> Replay | CannotTell:
    if game is None:
        return CannotTell(
            f"The champions cannot play without the rules of {run.game.get('name')}, and a run "
            "folder never makes Sparring run code.",
            "Give the game with --game PATH.",
        )
    settings = run.settings
    try:
        openings = load_openings(game, settings.get("openings"))
    except (InputError, OSError) as error:
        return CannotTell(
            f"The run's openings cannot be read: {error}.",
            "Put the file back, or diagnose from the folder in which the run was trained.",
        )
    plies, longest = (
        check_count(name, settings.get(name, 0), least=0)
        for name in ("random_plies", "random_opening")
    )
    variant = Variant(
        epsilon=settings.get("epsilon", 0.0),
        openings=openings,
        # TD's random opening has any length up to its setting, so the middle one stands for it.
        random_plies=max(plies, (longest + 1) // 2),
        frozen_dice=settings.get("frozen_dice"),
    )
    is_self_play = settings.get("opponent") is None
    return Replay(
        run, game, variant, is_self_play=is_self_play, pairs=pairs, seed=seed, workers=workers
    )


def diagnose_opened(
    run: Run, game: Domain | None, *, games: int, seed: int, workers: int | None, progress: Progress
) -> Diagnosis:
    """`diagnose`, for what `open_with_game` gives."""
    pairs = pairs_for(check_count("games", games, most=MAX_GAMES))
    seed = check_count("seed", seed, least=0, most=MAX_SEED)
    return examine(run, _replay(run, game, pairs, seed, worker_count(workers)), progress)


def diagnose(
    run: str | Path,
    *,
    game: GameLike | None = None,
    games: int = 200,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> Diagnosis:
    """Look for seven faults of self-play in the run folder `run`, which is left as it is.

    Its champions play matches of `games` against each other, in the variant that they trained in.
    That needs the game, so give `game` unless it is built in.
    """
    opened, rules = open_with_game(run, game)
    return diagnose_opened(
        opened, rules, games=games, seed=seed, workers=workers, progress=progress
    )


# Its name in `sparring`, where `diagnose` is taken by the layer.
diagnose_run = diagnose
