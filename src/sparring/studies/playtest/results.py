"""What `playtest` gives, and which variant is fairest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparring.io.outputs import Output
from sparring.measure.playtest.findings import Findings, Skill
from sparring.statistics.intervals import Interval, difference_interval
from sparring.studies.sweep.plan import shown
from sparring.tabular import Row, Tabular, as_csv

TABLE = "results.csv"


@dataclass(frozen=True)
class PlaytestVariant:
    parameters: dict[str, Any]
    """Only the parameters that were varied."""
    first_seat_score: float | None = None
    interval: Interval | None = None
    """The 95% interval of `first_seat_score`, both at the highest skill. A proof has width 0."""
    by_skill: tuple[Skill, ...] = ()
    """From random play up, and ending with perfect play if that is known."""
    value: float | None = None
    """The first seat's mean points under best play, if they are proven."""
    findings: Findings | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """In plain sentences, by topic."""
    error: str | None = None
    """Why it has no findings, or fewer seeds than were asked for."""

    @property
    def label(self) -> str:
        return ", ".join(f"{name}={shown(value)}" for name, value in self.parameters.items())


@dataclass(frozen=True)
class PlaytestResult(Tabular):
    game: str
    path: Path
    conclusion: str
    variants: tuple[PlaytestVariant, ...]
    fairest: dict[str, Any] | None
    """The parameters whose first seat scores nearest to 50%; None if every variant failed."""
    as_fair: tuple[dict[str, Any], ...]
    """The parameters of the other variants that are not clearly less fair."""

    def _entries(self) -> list[Row]:
        """A row for each variant and level of skill."""
        rows = []
        for variant in self.variants:
            skills: list[Row] = [
                vars(skill) | {"endings": skill.endings or {}} for skill in variant.by_skill
            ]
            named = {"game": self.game, "parameter": variant.parameters}
            rows += [named | skill | {"error": variant.error} for skill in skills or [Row()]]
        return rows


def _unfairness(skill: Skill) -> tuple[float, Interval]:
    """How far the first seat is from 50%."""
    low, high = (end - 0.5 for end in skill.interval)
    return abs(skill.first_seat_score - 0.5), (max(low, -high, 0), max(high, -low))


def _deciding(a: PlaytestVariant, b: PlaytestVariant) -> tuple[Skill, Skill]:
    """The levels of skill to compare: the highest, or the one below if perfect play gives a tie."""
    (own, ends), (other, _) = _unfairness(a.by_skill[-1]), _unfairness(b.by_skill[-1])
    is_proven_tie = own == other and ends[0] == ends[1] and not b.by_skill[-1].games
    return a.by_skill[-1 - is_proven_tie], b.by_skill[-1 - is_proven_tie]


def rank_variants(
    variants: Sequence[PlaytestVariant],
) -> tuple[PlaytestVariant | None, list[PlaytestVariant]]:
    """The fairest, and the others that are not clearly less fair than any."""
    done = [variant for variant in variants if variant.by_skill]
    if not done:
        return None, []
    best = min(done, key=lambda v: [_unfairness(skill)[0] for skill in v.by_skill[::-1]])

    def is_worse(other: PlaytestVariant, than: PlaytestVariant) -> bool:
        own, theirs = map(_unfairness, _deciding(than, other))
        return difference_interval(*theirs, *own)[0] > 0

    return best, [v for v in done if v is not best and not any(is_worse(v, w) for w in done)]


def table_output(folder: Path) -> Output:
    """The results table. It replaces a file only if its first line shows a playtest wrote it."""

    def is_own(path: Path) -> bool:
        heading = path.read_bytes().partition(b"\n")[0].rstrip()
        return heading.startswith(b"game,") and b",skill,first_seat_score," in heading

    return Output(folder / TABLE, may_replace=is_own)


def table_bytes(result: PlaytestResult) -> bytes:
    rows = result.to_rows()
    leading = [name for name in rows[0] if name == "game" or name.startswith("parameter_")]
    later = (name for row in rows for name in row if name != "error")
    columns = dict.fromkeys([*leading, "skill", "first_seat_score", *later, "error"])
    return as_csv([{name: row.get(name) for name in columns} for row in rows])
