"""N-tuple models as the Othello League's `.player` files, which `league` describes and reads."""

from collections.abc import Iterable

import numpy as np

from sparring.builtin.othello.league import MAX_LENGTH, WHITE_PLAYS_BY
from sparring.errors import InputError
from sparring.games.encoding import Viewpoint
from sparring.models.kinds.ntuple import NTuple
from sparring.models.model import Model

_SQUARES = 64


def _checked(model: Model) -> NTuple:
    tuples = model.architecture
    if model.game.name != "othello":
        cause = f"it is for Othello, not {model.game.name}"
    elif not isinstance(tuples, NTuple):
        cause = f"it holds n-tuples, and this model is {tuples.kind}"
    elif len(tuples.phases) > 1:
        cause = f"it has one set of weights, and this model has {len(tuples.phases)} phases"
    elif any(max(cells) >= _SQUARES for pattern in tuples.patterns for cells in pattern):
        cause = f"it reads only squares, and this model also reads {tuples.encoding.name}"
    elif any(len(pattern[0]) > MAX_LENGTH for pattern in tuples.patterns):
        cause = f"a tuple may have up to {MAX_LENGTH} squares"
    else:
        return tuples
    raise InputError(f"the League's format cannot hold this model: {cause}")


def white_plays_by(model: Model) -> str:
    """How White must use the weights, which the file cannot say."""
    return "inversion" if _checked(model).encoding.viewpoint == Viewpoint.WAITING else "negation"


def _braced(numbers: Iterable[object]) -> str:
    return f"    {{ {' '.join(map(str, numbers))} }}"


def format_league(model: Model) -> str:
    """The text of the file, with every symmetric image of a tuple spelt out."""
    tuples = _checked(model)
    _, digits, sign = WHITE_PLAYS_BY[white_plays_by(model)]
    tables = np.split(sign * model.weights, np.cumsum(tuples.table_sizes)[:-1])
    lines = [f"{{ {len(tables)}"]
    for placements, table in zip(tuples.placements, tables, strict=True):
        length = len(placements[0])
        reordered = table.reshape((3,) * length)[np.ix_(*[np.argsort(digits)] * length)]
        lines += [f"  {{ {length} {len(placements)}", *map(_braced, placements), ""]
        lines += [_braced(reordered.ravel()), "  }"]
    return "\n".join([*lines, "}\n"])
