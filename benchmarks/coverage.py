"""How often intervals cover: `python -m benchmarks.coverage [TRIALS] [matches|ratings]`."""

import itertools
import sys
from pathlib import Path

import numpy as np

import sparring
from sparring.statistics.ratings import bradley_terry, rate_players

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.match_coverage import mirror_coverage, self_play_coverage

GAMES = (20, 100, 1000)
FOUR = Path(__file__).parents[1] / "examples" / "connect_four.py"


def expected_scores(ratings, cycle=0.0):
    """Each player gains `cycle` Elo against the next, and the last against the first."""
    ratings, follows = np.asarray(ratings, float), np.roll(np.eye(len(ratings)), 1, axis=1)
    gaps = ratings[:, None] - ratings + cycle * (follows - follows.T)
    return 1 / (1 + 10 ** (-gaps / 400))


FIELDS = {
    "5 within ±100": expected_scores(np.linspace(100, -100, 5)),
    "2 at ±600": expected_scores([600, -600]),
    "4 over ±600": expected_scores(np.linspace(600, -600, 4)),
    "8 over ±600": expected_scores(np.linspace(600, -600, 8)),
    "5 in groups, ±600": expected_scores([600, 550, 0, -550, -600]),
    "1 ahead of 9 by 400": expected_scores([400] + [0] * 9),
    "5 with a cycle of 200": expected_scores(np.linspace(300, -300, 5), cycle=200),
}


def pair_chances(score, kind):
    """Of the five scores of a pair, whose games are `tied`, `independent` or `drawish`."""
    if kind == "tied":
        return [1 - score, 0, 0, 0, score]
    draws = min(score, 1 - score) * (kind == "drawish")
    game = [1 - score - draws / 2, draws, score - draws / 2]
    return np.convolve(game, game)


def coverage(scores, games, kind, gauntlet, trials, generator):
    """The share of `trials` in which each player's interval held its long-run rating."""
    size, held = len(scores), []
    meetings = [(a, b) for a, b in itertools.combinations(range(size), 2) if not (gauntlet and a)]
    met = np.zeros_like(scores)
    met[tuple(np.transpose(meetings))] = 1
    truth = bradley_terry(scores, met + met.T)
    chances = [pair_chances(scores[meeting], kind) for meeting in meetings]
    for _ in range(trials):
        matches = dict(zip(meetings, generator.multinomial(games // 2, chances), strict=True))
        low, high = rate_players(matches, size).intervals().T
        held.append((low < truth) & (truth < high))
    return np.mean(held, axis=0)


def show_matches(trials, generator):
    four = sparring.load_game(FOUR)
    print(f"Connect Four: coverage in {trials:,} trials, of the score and of the first seat's")

    def show(name, shares):
        print(f"{name:<44}" + "".join(f"{100 * share:<8.1f}" for share in shares), flush=True)

    for games in (40, 400):
        show(
            f"Self-play, 4 random plies, {games} games", self_play_coverage(four, games, 4, trials)
        )
    for self_play, plies in itertools.product((False, True), (2, 3, 4)):
        name = f"{'Self-play' if self_play else 'Two players'}, every opening of {plies} plies"
        show(name, mirror_coverage(four, plies, trials, generator, self_play=self_play))


def show_ratings(trials, generator):
    kinds = ("tied", "independent", "drawish")
    print(f"The worst player's coverage in {trials:,} trials, with pairs {', '.join(kinds)}")
    print(" " * 34 + "".join(f"{f'{games:,} games':<20}" for games in GAMES))
    for (name, scores), gauntlet in itertools.product(FIELDS.items(), (False, True)):
        cells = [
            [coverage(scores, games, kind, gauntlet, trials, generator).min() for kind in kinds]
            for games in GAMES
        ]
        shown = ("".join(f"{100 * share:<6.1f}" for share in cell) for cell in cells)
        print(f"{name + ', gauntlet' * gauntlet:<34}{'  '.join(shown)}", flush=True)


if __name__ == "__main__":
    parts = {"matches": show_matches, "ratings": show_ratings}
    for part in sys.argv[2:] or parts:
        parts[part](int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0))
