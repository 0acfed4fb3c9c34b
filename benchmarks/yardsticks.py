"""Trains each game of `../shared/games`, and plays it against an engine or against exact play.

    python -m benchmarks.yardsticks
    python -m benchmarks.yardsticks minichess go --seeds 1 --minutes 1
    python -m benchmarks.yardsticks minichess --player RUN --budget 20ms --engine 20ms --games 100

Runs are kept in `--folder`, and are not trained again. Matches are played anew each time.
"""

import argparse
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import sparring
from benchmarks.commands import run_command
from benchmarks.optimal_pig import OptimalPig, exact_scores
from benchmarks.retrograde import Retrograde
from benchmarks.solved import EXAMPLE, mistakes
from sparring.arena.match import MatchResult
from sparring.catalog.openings import load_openings
from sparring.games.game import Game
from sparring.measure.knowledge import is_one_ply
from sparring.players.player import Player
from sparring.statistics.intervals import rate_interval

SHARED = Path(__file__).parents[2] / "shared" / "games"
OWN = Path(__file__).parent / "games"
MATCH_SEED, RANDOM_PLIES = 2026, 2
GNU_GO = (
    "gtp:gnugo --mode gtp --chinese-rules --capture-all-dead --never-resign --boardsize 7 "
    "--komi 8.5 --seed 1 --level"
)


@dataclass(frozen=True)
class Yardstick:
    file: str
    measure: Callable[["Yardstick", Game, Player], str]
    budgets: tuple[str, ...]
    """Our player's searches, without the `@`. "1" is no search."""
    games: int
    engines: tuple[str, ...] = ("",)
    """The opponent's limits: Fairy-Stockfish's budget, GNU Go's level, or OpenSpiel's playouts."""
    minutes: float = 5
    match_seed: int = MATCH_SEED

    def play(self, game: Game, player: Player, opponent: object, **options: object) -> MatchResult:
        return sparring.match(game, player, opponent, seed=self.match_seed, workers=1, **options)


def _scored(result: MatchResult, opponent: str) -> str:
    low, high = result.interval
    return (
        f"{result.score:.1%} ({low:.1%} to {high:.1%}) against {opponent} in {result.games} games: "
        f"{result.wins} won, {result.draws} drawn, {result.losses} lost"
    )


def _against_engine(stick: Yardstick, game: Game, player: Player, *, name: str, title: str) -> str:
    (limit,) = stick.engines
    result = stick.play(game, player, name + limit, games=stick.games, random_plies=RANDOM_PLIES)
    return _scored(result, f"{title} {limit}")


def _fairy_stockfish(variant: str) -> Callable[[Yardstick, Game, Player], str]:
    name = f"uci:UCI_Variant={variant} fairy-stockfish@"
    return functools.partial(_against_engine, name=name, title="Fairy-Stockfish at")


def _against_twin(stick: Yardstick, game: Game, player: Player) -> str:
    from benchmarks.twins import against_bot

    (playouts,) = stick.engines
    result = against_bot(stick.file, player, stick.games, int(playouts), stick.match_seed)
    return _scored(result, f"OpenSpiel's MCTS with {playouts} playouts")


def _against_optimal_pig(stick: Yardstick, game: Game, player: Player) -> str:
    if not is_one_ply(player):
        result = stick.play(game, player, OptimalPig("optimal", game), games=stick.games)
        return _scored(result, "optimal play")
    first, second = exact_scores(player, game)
    return (
        f"{(first + second) / 2:.2%} against optimal play, exactly: "
        f"{first:.2%} in the first seat, where the most is 53.06%, and {second:.2%} in the second"
    )


@functools.cache
def _perfect(game: Game, openings: Path | None) -> Retrograde:
    return Retrograde(game, load_openings(game, openings) if openings else game.start()[None])


def _wins(won: int, games: int, what: str) -> str:
    low, high = rate_interval(won, games)
    return f"wins {won} of {games} ({low:.0%} to {high:.0%}) {what}"


def _against_perfect_defence(stick: Yardstick, game: Game, player: Player) -> str:
    openings = SHARED / "rook_ending_openings.txt"
    result = stick.play(game, player, _perfect(game, openings), openings=openings)
    return _wins(result.as_first.wins, result.games // 2, "openings against a perfect defender")


def _in_the_winning_seat(stick: Yardstick, game: Game, player: Player) -> str:
    result = stick.play(game, player, _perfect(game, None), games=2 * stick.games)
    return _wins(result.as_second.wins, stick.games, "in the second seat against perfect play")


def _against_solver(stick: Yardstick, game: Game, player: Player) -> str:
    if game.rules.max_rolls > 1:
        return f"{sparring.exact(game, player, 'perfect').score:.2%} against perfect play, exactly"
    result = stick.play(game, player, "perfect", games=stick.games, random_plies=RANDOM_PLIES)
    return _scored(result, "perfect play")


def _on_solved_positions(stick: Yardstick, game: Game, player: Player) -> str:
    return f"mistakes in {mistakes(player, every=max(1, 6000 // stick.games))}"


def _shared(name: str, *how: object, **more: object) -> Yardstick:
    return Yardstick(str(SHARED / name), *how, **more)


_GNU_GO = functools.partial(_against_engine, name=f"{GNU_GO} ", title="GNU Go at level")
YARDSTICKS = {
    "rook_ending": _shared("rook_ending.py", _against_perfect_defence, ("2000n",), 20, minutes=1),
    "pig": _shared("pig.py", _against_optimal_pig, ("1",), 10_000, minutes=0.5),
    "pig_choose_first": _shared(
        "pig_choose_first.py", _against_optimal_pig, ("1",), 10_000, minutes=0.5
    ),
    "minichess": _shared(
        "minichess.py", _fairy_stockfish("gardner"), ("20ms",), 200, ("2000n", "20ms")
    ),
    "breakthrough8": _shared(
        "breakthrough8.py", _fairy_stockfish("breakthrough"), ("20ms",), 100, ("20ms",)
    ),
    "go": _shared("go.py", _GNU_GO, ("200ms",), 100, ("10",)),
    "connect_four": Yardstick(str(EXAMPLE), _on_solved_positions, ("1", "50ms"), 6000),
    "quoridor": _shared(
        "quoridor.py:n=3,walls=1,walls2=1", _in_the_winning_seat, ("2000n",), 20, minutes=0.5
    ),
    **{
        name: Yardstick(str(OWN / f"{name}.py"), _against_solver, ("1",), 200, minutes=0.5)
        for name in ("three_strikes", "fox_and_hounds")
    },
    **{
        name: _shared(f"{name}.py", _against_twin, ("20ms",), 200, ("1000",))
        for name in ("hex", "kalah", "checkers")
    },
}


def _trained(stick: Yardstick, run: Path, seed: int) -> Path:
    """A run that was stopped goes on, and a finished one is left as it is."""
    options = f"--minutes={stick.minutes}", "--workers=1", f"--seed={seed}", f"--out={run}"
    cost = run_command("train", stick.file, *options)
    print(
        f"{run}: {cost.result['steps']:,} games; the command took {cost.cpu_seconds:.0f} CPU "
        f"seconds and {cost.megabytes:,.0f} MB",
        flush=True,
    )
    return run


def _report(label: str, stick: Yardstick, game: Game, source: object) -> None:
    for budget in stick.budgets:
        player = sparring.load_player(game, source, depth=None if budget == "1" else budget)
        for engine in stick.engines:
            found = stick.measure(replace(stick, engines=(engine,)), game, player)
            print(f"{label} @{budget}: {found}", flush=True)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="GAME", help=", ".join(YARDSTICKS))
    add("--player", help="measure this PLAYER, and train none")
    add("--file", help="another file of the same game, such as examples/minichess.py")
    add("--seeds", type=int, nargs="+", default=[1, 2, 3], help="of training")
    add("--minutes", type=float, help="of training")
    add("--budget", dest="budgets", nargs="+", help="our search, as in 20ms or 2000n; 1 is none")
    add("--engine", dest="engines", nargs="+", help="its budget, as in 20ms; for GNU Go, a level")
    add("--games", type=int, help="in each match; for Connect Four, positions")
    add("--match-seed", type=int)
    add("--folder", type=Path, default=Path("results/yardsticks"))
    given = parser.parse_args()
    if unknown := set(given.names) - set(YARDSTICKS):
        parser.error(f"no yardstick for {unknown.pop()}: the games are {', '.join(YARDSTICKS)}")
    return given


def main() -> None:
    given = _arguments()
    own = "file", "minutes", "budgets", "engines", "games", "match_seed"
    changes = {key: value for key in own if (value := getattr(given, key)) is not None}
    for name in given.names or YARDSTICKS:
        stick = replace(YARDSTICKS[name], **changes)
        game = sparring.load_game(stick.file)
        if given.player:
            _report(f"{name}, {given.player}", stick, game, given.player)
        for seed in () if given.player else given.seeds:
            run = _trained(stick, given.folder / f"{name}-{stick.minutes:g}min-seed{seed}", seed)
            _report(f"{name}, seed {seed}", stick, game, run)


if __name__ == "__main__":
    main()
