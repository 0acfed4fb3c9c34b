"""The errors that a user can mend, and the checks that most often raise them."""

import difflib
import math
import numbers
import warnings
from collections.abc import Iterable
from pathlib import Path


class SparringError(Exception):
    """A failure that is not a bug in Sparring. The message says what happened and what to do."""


class InputError(SparringError, ValueError):
    """A name, setting, position or file cannot be used; the message names the cause."""


class SparringWarning(UserWarning):
    """The work goes on, but perhaps not as the user meant."""


def warn(message: str) -> None:
    """Issue a `SparringWarning`, which the command line prints as `Warning: message`."""
    warnings.warn(message, SparringWarning, stacklevel=2)


def unknown_name(kind: str, name: str, valid: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a name that is not among `valid`, with the nearest one if any is near."""
    names = sorted(valid)
    folded = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(name.lower(), folded, n=1)
    hint = f" (did you mean {folded[nearest[0]]!r}?)" if nearest else ""
    choices = ", ".join([*names, otherwise] if otherwise else names) or "none"
    return InputError(f"unknown {kind} {name!r}{hint}. Valid: {choices}")


def missing_path(path: Path) -> InputError:
    """The error for a path that is not there, with the nearest one beside it if any is near."""
    beside = [each.name for each in path.parent.glob("*")]
    nearest = difflib.get_close_matches(path.name, beside, n=1)
    hint = f" (did you mean {path.with_name(nearest[0])}?)" if nearest else ""
    return InputError(f"there is no file or folder {path}{hint}")


def check_count(name: str, value: int, *, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int, if it is a whole number within the limits."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise InputError(f"{name} must be at least {least:,}, not {value:,}")
    if value > most:
        raise InputError(f"{name} must be at most {most:,}, not {value:,}")
    return int(value)


def check_probability(name: str, value: float) -> float:
    """`value` as a float, if it lies between 0 and 1."""
    if not isinstance(value, numbers.Real) or not 0 <= value <= 1:
        raise InputError(f"{name} must be between 0 and 1, not {value!r}")
    return float(value)


def check_positive(name: str, value: float, most: float, limit: str = "") -> float:
    """`value` as a float, if it is above 0 and at most `most`. `limit` is `most` in words."""
    if not isinstance(value, numbers.Real) or not 0 < value <= most:
        limit = limit or f"{most:,}"
        raise InputError(f"{name} must be above 0 and at most {limit}, not {value!r}")
    return float(value)
