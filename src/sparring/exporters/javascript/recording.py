"""Turns of random games, against which an exported player checks a page's rules."""

from typing import Any

import numpy as np

from sparring.gamefile.features import FeatureEncoding
from sparring.gamefile.game import FileGame
from sparring.gamefile.layout import player_to_move
from sparring.games.encoding import Encoding
from sparring.games.random_play import Turn, random_turns

_GAMES, _PLIES, _INTERPRETED_PLIES = 200, 12_000, 1500
_FEWEST_TURNS, _MOST_TURNS, _MOST_MOVES = 40, 400, 5000


def random_games(game: FileGame) -> list[list[Turn]]:
    """The turns of some random games, without each game's last position. The seed is fixed."""
    random, games = np.random.default_rng(0), list[list[Turn]]()
    most = _INTERPRETED_PLIES if game.is_interpreted else _PLIES
    while len(games) < _GAMES and (left := most - sum(map(len, games))) > 0:
        games.append(
            list(random_turns(game, game.start(), min(left, game.rules.max_plies), random))
        )
        games[-1].pop()
    return games


def _effects(turn: Turn) -> set[Any]:
    """The kinds of move in `turn`: which values become which, and how many bytes change."""
    effects = set()
    for child in turn.children:
        changed = turn.position != child
        pairs = zip(turn.position[changed].tolist(), child[changed].tolist(), strict=True)
        effects.add((frozenset(pairs), int(changed.sum())))
    return effects


def _telling_turns(games: list[list[Turn]]) -> list[Turn]:
    """A sample in order of ply, taken in rotation from last turns, rare moves and random turns."""
    every = [(ply, turn) for turns in games for ply, turn in enumerate(turns)]
    firsts: dict[Any, list[int]] = {}
    for index, (_, turn) in enumerate(every):
        for effect in _effects(turn):
            firsts.setdefault(effect, []).append(index)
    rare = dict.fromkeys(found[0] for found in sorted(firsts.values(), key=len))
    lasts = (np.cumsum([len(turns) for turns in games]) - 1).tolist()
    queues = [lasts, list(rare), np.random.default_rng(0).permutation(len(every)).tolist()]
    chosen, moves = {0}, 0
    for index in (i for rank in range(_MOST_TURNS) for q in queues for i in q[rank : rank + 1]):
        if len(chosen) >= _MOST_TURNS or (moves > _MOST_MOVES and len(chosen) >= _FEWEST_TURNS):
            break
        moves += len(every[index][1].children) * (index not in chosen)
        chosen.add(index)
    return [every[index][1] for index in sorted(chosen, key=lambda index: (every[index][0], index))]


def record_turns(game: FileGame, encoding: Encoding, games: list[list[Turn]]) -> list[Any]:
    """Sampled turns, as `differenceAt` in `checking.js` reads them. The first is the start."""
    size, records = game.layout.n_cells, []
    for position, _, roll, chances, _ in _telling_turns(games):
        record: dict[str, Any] = {"cells": position[:size].tolist(), "moves": []}
        record["player"] = player_to_move(position)
        for move, child in game.interpreted.moves(position, roll):
            player, points = player_to_move(child), game.outcome(child)
            changed = np.flatnonzero(position[:size] != child[:size]).tolist()
            record["moves"].append(
                [
                    game.move_name(position, roll, move),
                    player,
                    None if points is None else points * player + 0,
                    {cell: int(child[cell]) for cell in changed},
                ]
            )
        if game.interpreted.has_dice:
            record |= {"roll": roll, "chances": {n: p for n, p in enumerate(chances) if p}}
        if isinstance(encoding, FeatureEncoding):
            record["features"] = np.frombuffer(encoding.features.interpreted(position), np.int8)
        records.append(record)
    return records
