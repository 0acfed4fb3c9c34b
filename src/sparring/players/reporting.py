"""A player that tells what its search found, for a learner to imitate."""

from collections.abc import Callable

from sparring.games.past import Line
from sparring.games.rules import Rules
from sparring.kernel.structs import Holder
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.players.player import Mover

VALUE, POLICY = 0, 1
"""A search's findings: the mover's expected result from -1 to 1, and then each move's chance."""


class ReportingMover(Mover):
    choose_and_report: Callable[
        [Holder, Rules, Line, Position, Positions, int, Floats, Scratch], int
    ]
    """`(agent, rules, line, position, children, key, findings, scratch)`: as `choose`."""
