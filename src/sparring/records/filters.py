"""Picks recorded games by year, player and tournament."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.records.records import Records

Years = int | str | tuple[int, int]
LAST_YEAR = 9999
_SPAN = re.compile(r"(\d{4})?\s*(-|–|\.\.|:)?\s*(\d{4})?")


class Wanted(NamedTuple):
    """The filters of `load_records`. None lets every game pass."""

    years: Years | None
    player: str | None
    tournament: str | None


def parse_years(years: Years) -> range:
    """The years that `1990`, `1990-2001`, `-2001`, `1990-` or a pair stands for, ends included."""
    text = "-".join(map(str, years)) if isinstance(years, tuple) else str(years).strip()
    span = _SPAN.fullmatch(text)
    if not span or not (span[1] or span[3]) or (span[3] and not span[2]):
        raise InputError(f"years are written as 1990, 1990-2001, -2001 or 1990-, not {text!r}")
    first = int(span[1] or 1)
    last = int(span[3] or LAST_YEAR) if span[2] else first
    if first > last:
        raise InputError(f"the years {text} run backwards")
    return range(first, last + 1)


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@dataclass
class _NameFilter:
    """Keeps games that have a name with every word of `wanted`, whatever its case and accents."""

    wanted: str
    kind: str
    has_seen_names: bool = False
    has_matched: bool = False

    def keeps(self, names: NDArray[np.object_]) -> NDArray[np.bool_]:
        words, known = _plain(self.wanted).replace(",", " ").split(), set(names.ravel()) - {""}
        found = {name for name in known if words and all(word in _plain(name) for word in words)}
        self.has_seen_names |= bool(known)
        self.has_matched |= bool(found)
        matches = np.array([name in found for name in names.ravel()])
        return np.asarray(matches.reshape(len(names), -1).any(axis=1))

    def check(self) -> None:
        if not self.has_seen_names:
            raise InputError(
                f"these records name no {self.kind}s: is a file of names missing beside them?"
            )
        if not self.has_matched:
            raise InputError(f"no {self.kind} in these records has {self.wanted!r} in their name")


def filter_batches(
    batches: Iterable[Records], years: range | None, player: str | None, tournament: str | None
) -> Iterator[Records]:
    """The games of each batch that pass every given filter; an `InputError` if no game does."""
    if years is None and player is None and tournament is None:
        yield from batches
        return
    wanted = {"players": player, "tournaments": tournament}
    by_name = {key: _NameFilter(name, key[:-1]) for key, name in wanted.items() if name is not None}
    seen_years: set[int] = set()
    kept = 0
    for records in batches:
        keep = np.ones(len(records), np.bool_)
        if years is not None:
            keep &= (records.years >= years.start) & (records.years < years.stop)
            seen_years.update(np.unique(records.years[records.years > 0]).tolist())
        for key, name_filter in by_name.items() if len(records) else ():
            keep &= name_filter.keeps(getattr(records, key))
        kept += int(keep.sum())
        yield records.where(keep)
    if years is not None and not any(year in years for year in seen_years):
        span = f"are from {min(seen_years)} to {max(seen_years)}" if seen_years else "have no dates"
        raise InputError(f"no game is from those years: these records {span}")
    for name_filter in by_name.values():
        name_filter.check()
    if not kept:
        raise InputError("no game passes all the filters at once")
