"""`match`: two players meet."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sparring.arena.game_loop import GameLoop, Variant, match_loop, would_repeat
from sparring.arena.match import MatchResult, pairs_for, play_pairs
from sparring.arena.sprt import check_hypotheses, run_sprt
from sparring.arena.workers import worker_count
from sparring.catalog.engine_options import EngineOptions
from sparring.catalog.games import GameLike, load_board_game, load_game
from sparring.catalog.openings import OpeningsLike, load_openings
from sparring.catalog.players import PlayerLike, find_players
from sparring.errors import InputError, check_count, warn
from sparring.games.domain import Domain
from sparring.io.outputs import Output, keeping
from sparring.kernel.random import stream_key
from sparring.outside.engines.player import engines_running
from sparring.players.failure import DEFAULT_TIMEOUT
from sparring.players.player import CompiledPlayer, Player
from sparring.progress import Progress, silent
from sparring.records.recorder import Recorder
from sparring.records.text import ANY_GAME, format_for, text_formats

DEFAULT_GAMES = 1000
DEFAULT_SPRT_CAP = 1_000_000
MAX_SAVED_GAMES = 100_000


def plan_match(
    game: Domain, games: int | None, openings: OpeningsLike, seed: int, variant: Variant, *,
    may_stop_early: bool = False, self_player: CompiledPlayer | None = None,
) -> tuple[GameLoop, int]:  # fmt: skip
    """The loop that plays `variant` from the `openings`, and how many pairs.

    `self_player` is given if one player has both sides.
    """
    is_self_play = self_player is not None
    starts = load_openings(game, openings)
    if games is None:
        is_one_game = self_player is not None and would_repeat(game, variant, self_player)
        games = DEFAULT_GAMES if starts is None else len(starts) * (1 if is_one_game else 2)
    pairs = pairs_for(games)
    if starts is not None and (may_stop_early or is_self_play or pairs % len(starts)):
        # Neighbours in a list are alike, so its first part, or every other one, is a biased sample.
        starts = np.random.default_rng(stream_key(seed, "openings")).permutation(starts)
    loop = match_loop(game, replace(variant, openings=starts))
    return replace(loop, is_self_play=is_self_play), pairs


def _recorder(
    players: Sequence[Player], output: Output, pairs: int, has_openings: bool, workers: int
) -> Recorder:
    game = load_board_game(players[0].game)
    check_count("the number of games to save", 2 * pairs, most=MAX_SAVED_GAMES)
    format = text_formats(game)[format_for(game, output.path)]
    if has_openings and getattr(format, "NEEDS_USUAL_START", False):
        raise InputError(
            f"{output.path} cannot hold games from openings: save as .{ANY_GAME}, "
            "or use --random-plies"
        )
    output.check()
    return Recorder(game, (players[0].name, players[1].name), format, output, workers)


def match(
    game: GameLike,
    a: PlayerLike,
    b: PlayerLike,
    *,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    random_plies: int = 0,
    frozen_dice: int | None = None,
    sprt: Sequence[float] | None = None,
    save: str | Path | None = None,
    overwrite: bool = False,
    engine_timeout: float = DEFAULT_TIMEOUT,
    engine_options: EngineOptions = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> MatchResult:
    """Play `games`, in pairs with the same dice and the seats swapped, and give `a`'s result.

    An odd `games` is rounded up. The default is 1,000, or one pair from each of the `openings`,
    which are a number of plies or a file. Both sides move at random with probability `epsilon`, and
    for the first `random_plies`. With `frozen_dice=N`, every game uses dice sequence number N.

    If `a` and `b` are the same player, a pair would be the same game twice, so each game gets its
    own dice, random moves and opening.

    `sprt=(elo0, elo1)` stops as soon as the test decides whether `a` leads by `elo0` or by `elo1`
    Elo, and gives an `SprtResult`. `games` is then an upper limit, a million by default.

    `save` writes the games, up to 100,000, in the format that its suffix names: `.mat`, `.pgn`,
    `.ggf`, `.txt`, or `.jsonl` for any game. An existing file needs `overwrite`.

    If an engine or a function fails, the `PlayerError` has the finished pairs as its `result`. If
    the games cannot be written, the error's `result` is the whole match.

    The result depends on `seed` but not on `workers`, which is every core by default.
    """
    elos, key = None if sprt is None else check_hypotheses(sprt), stream_key(seed, "match")
    game = load_game(game)
    players = find_players(game, (a, b), engine_timeout, engine_options)
    cap = DEFAULT_SPRT_CAP if save is None else MAX_SAVED_GAMES
    games = cap if elos and games is None else games
    variant = Variant(epsilon=epsilon, random_plies=random_plies, frozen_dice=frozen_dice)
    agents = players[0].agent, players[1].agent
    loop, pairs = plan_match(
        game, games, openings, seed, variant, may_stop_early=elos is not None,
        self_player=agents[0] if players[0].origin == players[1].origin else None,
    )  # fmt: skip
    recorder = None
    if save is None and overwrite:
        warn("overwrite has no effect without save")
    if save is not None:
        output, has_openings = Output(Path(save), overwrite=overwrite), openings is not None
        recorder = _recorder(players, output, pairs, has_openings, worker_count(workers))
    play = partial(play_pairs, loop, *agents, key=key, workers=workers, onlooker=recorder)
    recording = recorder.recording() if recorder else contextlib.nullcontext()
    with recording, engines_running(*players):
        if elos is None:
            result = play(range(pairs), progress=progress).result()
        else:
            least = worker_count(workers)
            result = run_sprt(play, elos, pairs, least_batch=least, progress=progress)
        if recorder:
            with keeping(result):
                recorder.save(result.games)
    return result
