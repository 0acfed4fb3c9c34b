"""What a sweep found, and its stored forms."""

import dataclasses
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sparring.arena.match import MatchResult
from sparring.errors import InputError
from sparring.io.outputs import Output, write_all
from sparring.io.stored import check_whole, parse_json, validated, with_checksum
from sparring.models.file import check_format
from sparring.statistics.intervals import Interval
from sparring.statistics.seeds import paired_test, strength_interval
from sparring.statistics.significance import holm
from sparring.studies.sweep.curves import Curve
from sparring.studies.sweep.plan import shown
from sparring.tabular import Tabular, as_csv

FORMAT_VERSION = 1
DESCRIPTION, TABLE = "sweep.json", "results.csv"
ALL_PAIRS_UP_TO = 50
"""With more settings of one game than this, each is compared only with the first."""


@dataclass(frozen=True)
class SweepRun:
    game: str
    method: str
    settings: dict[str, Any]
    label: str
    seed: int
    run: str
    """Its folder, within the sweep's."""
    weights_sha256: str | None = None
    games: int | None = None
    """The number of games played in training."""
    cpu_seconds: float | None = None
    ratings: dict[str, MatchResult] = dataclasses.field(default_factory=dict)
    """The final player's matches, by opponent."""
    error: str | None = None
    random_plies: dict[str, int] = dataclasses.field(default_factory=dict)
    """The random moves that opened each game of those matches, where any did."""
    curves: dict[str, Curve] = dataclasses.field(default_factory=dict)
    """Its earlier champions' scores, by opponent."""


@dataclass(frozen=True)
class Strength:
    """One setting's final players against one opponent."""

    game: str
    opponent: str
    label: str
    seeds: int
    games: int
    """In all its matches."""
    score: float
    interval: Interval | None
    distinct_games: int | None = None
    cut_off: int | None = None
    first_seat_score: float | None = None
    """The last three fields are as in a match, pooled; None if a stored match lacks them."""


@dataclass(frozen=True)
class Comparison:
    game: str
    opponent: str
    better: str
    worse: str
    lead: float
    p: float
    p_corrected: float
    significant: bool


@dataclass(frozen=True)
class SweepResult(Tabular):
    title: str
    path: Path
    runs: tuple[SweepRun, ...]
    strengths: tuple[Strength, ...]
    comparisons: tuple[Comparison, ...]
    """Sorted by p-value, lowest first."""

    @property
    def failures(self) -> list[SweepRun]:
        return [run for run in self.runs if run.error is not None]

    def to_rows(self) -> list[dict[str, Any]]:
        """The tidy table: a row for each run and opponent, and a column for each setting."""
        names = dict.fromkeys(name for run in self.runs for name in run.settings)
        return [row for run in self.runs for row in _rows(run, list(names))]


def _rows(run: SweepRun, settings: Sequence[str]) -> Iterator[dict[str, Any]]:
    start: dict[str, Any] = {"game": run.game, "method": run.method}
    for name in settings:
        value = run.settings.get(name)
        start[name] = shown(value) if isinstance(value, list) else value
    ratings: list[tuple[str | None, MatchResult | None]] = [*run.ratings.items()]
    for opponent, match in ratings or [(None, None)]:
        yield start | {
            "seed": run.seed,
            "rated_against": opponent,
            "score": match and match.score,
            "score_low": match and match.interval[0],
            "score_high": match and match.interval[1],
            "score_games": match and match.games,
            "points_per_game": match and match.points_per_game,
            "distinct_games": match and match.distinct_games,
            "cut_off": match and match.cut_off,
            "first_seat_score": match and match.first_seat_score,
            "rating_plies": run.random_plies.get(opponent or ""),
            "training_games": run.games,
            "cpu_seconds": run.cpu_seconds,
            "weights_sha256": run.weights_sha256,
            "run": run.run,
            "error": run.error,
        }


BySeed = dict[int, MatchResult]


def _compare(game: str, opponent: str, cells: dict[str, BySeed]) -> Iterator[Comparison]:
    """Comparisons that are not yet corrected."""
    pairs = itertools.combinations(cells, 2)
    for a, b in itertools.islice(pairs, len(cells) - 1 if len(cells) > ALL_PAIRS_UP_TO else None):
        if len(seeds := [seed for seed in cells[a] if seed in cells[b]]) > 1:
            lead, p = paired_test([cells[a][n] for n in seeds], [cells[b][n] for n in seeds])
            better, worse = (a, b) if lead >= 0 else (b, a)
            yield Comparison(game, opponent, better, worse, abs(lead), p, p, significant=False)


def _strength(
    game: str, opponent: str, label: str, matches: list[MatchResult], key: int
) -> Strength:
    first_seat = [m.first_seat_score for m in matches if m.first_seat_score is not None]
    is_known = len(first_seat) == len(matches)
    return Strength(
        game=game,
        opponent=opponent,
        label=label,
        seeds=len(matches),
        games=sum(match.games for match in matches),
        score=float(np.mean([match.score for match in matches])),
        interval=strength_interval(matches, np.random.default_rng(key)),
        distinct_games=sum(match.distinct_games for match in matches) if is_known else None,
        cut_off=sum(match.cut_off or 0 for match in matches) if is_known else None,
        first_seat_score=float(np.mean(first_seat)) if is_known else None,
    )


def summarise(title: str, path: Path, runs: Sequence[SweepRun], key: int) -> SweepResult:
    groups: dict[tuple[str, str], dict[str, BySeed]] = {}
    for run in runs:
        for opponent, match in run.ratings.items():
            groups.setdefault((run.game, opponent), {}).setdefault(run.label, {})[run.seed] = match
    strengths = []
    for group, cells in groups.items():
        for label, by_seed in cells.items():
            strengths.append(_strength(*group, label, list(by_seed.values()), key))
    raw = [row for group, cells in groups.items() for row in _compare(*group, cells)]
    raw.sort(key=lambda row: row.p)
    comparisons = [
        dataclasses.replace(row, p_corrected=p, significant=p < 0.05)
        for row, p in zip(raw, holm([row.p for row in raw]).tolist(), strict=True)
    ]
    return SweepResult(title, path, tuple(runs), tuple(strengths), tuple(comparisons))


def sweep_outputs(folder: Path) -> tuple[Output, Output]:
    """The description and the table. Each replaces only a file that begins as a sweep's does."""

    def output(name: str, start: bytes) -> Output:
        return Output(
            folder / name, may_replace=lambda path: bool(re.match(start, path.read_bytes()))
        )

    return (
        output(DESCRIPTION, rb'{\s*"format": "sparring-sweep"'),
        output(TABLE, rb"game,method,.*,weights_sha256,run,error\r?\n"),
    )


def save_sweep(result: SweepResult) -> None:
    stored = {"format": "sparring-sweep", "version": FORMAT_VERSION, **dataclasses.asdict(result)}
    del stored["path"]
    contents = json.dumps(with_checksum(stored), indent=1).encode(), as_csv(result.to_rows())
    write_all(zip(sweep_outputs(result.path), contents, strict=True))


def open_sweep(path: str | Path) -> SweepResult:
    """The results that `sweep` last left in the folder `path`."""
    file = Path(path) / DESCRIPTION
    if not file.is_file():
        raise InputError(f"{path} is not a sweep folder: it has no {DESCRIPTION}")
    stored = parse_json(file.read_bytes(), file)
    check_format(stored, file, "sweep", FORMAT_VERSION)
    check_whole(stored, file)
    return validated(SweepResult, stored | {"path": Path(path)}, file)
