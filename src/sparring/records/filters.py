"""Picks recorded games by year, player and tournament."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.records.records import Records

Years = int | str | tuple[int, int]
LAST_YEAR = 9999
_SPAN = re.compile(r"(\d{4})?\s*(-|–|\.\.|:)?\s*(\d{4})?")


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


def _named(names: NDArray[np.object_], wanted: str, kind: str) -> NDArray[np.bool_]:
    """Which games have a name with every word of `wanted` in it, whatever its case and accents."""
    words, known = _plain(wanted).replace(",", " ").split(), set(names.ravel()) - {""}
    if not known:
        raise InputError(f"these records name no {kind}s: is a file of names missing beside them?")
    found = {name for name in known if words and all(word in _plain(name) for word in words)}
    if not found:
        raise InputError(f"no {kind} in these records has {wanted!r} in their name")
    matches = np.array([name in found for name in names.ravel()])
    return np.asarray(matches.reshape(len(names), -1).any(axis=1))


def filter_records(
    records: Records, years: range | None, player: str | None, tournament: str | None
) -> Records:
    """The games that pass every filter that is given. There must be some."""
    if years is None and player is None and tournament is None:
        return records
    keep = np.ones(len(records), np.bool_)
    if years is not None:
        keep &= (records.years >= years.start) & (records.years < years.stop)
        if not keep.any():
            known = records.years[records.years > 0]
            span = f"are from {known.min()} to {known.max()}" if len(known) else "have no dates"
            raise InputError(f"no game is from those years: these records {span}")
    if player is not None:
        keep &= _named(records.players, player, "player")
    if tournament is not None:
        keep &= _named(records.tournaments, tournament, "tournament")
    if not keep.any():
        raise InputError("no game passes all the filters at once")
    return records.where(keep)
