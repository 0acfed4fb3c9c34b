"""Copying and pickling of objects that keep compiled code."""

from functools import cached_property
from typing import Any


class Recompiling:
    """A base class whose copies and pickles drop their cached properties, and recompute them.

    Compiled structs hold addresses, which would mean nothing in the copy.
    """

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
