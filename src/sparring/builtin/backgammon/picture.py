"""A backgammon board. Its points are named by the first seat's numbers, and it has `bar0`, `bar1`,
`off0` and `off1` for each seat. Mirrored top to bottom, it is the second seat's view."""

from typing import Any

from sparring.boards.board import WHITE, Board, Colours, Label, Place, Stacks, round_pieces
from sparring.builtin.backgammon.board import BAR, CHECKERS, MOVER, OFF, WAITING
from sparring.builtin.backgammon.notation import Step, find_steps
from sparring.builtin.backgammon.steps import step_graph
from sparring.kernel.types import Position, Positions
from sparring.wording import counted

_RED: Colours = ("#d8564a", "#8f1d1a", "#4a0c0b")
_POINT, _CHECKER, _BAR_WIDTH, _EDGE, _RIM = 60, 55, 58, 14, 32
_HALF, _FIELD = 6 * _POINT, 640
_TRAY = 2 * (_EDGE + _HALF) + _BAR_WIDTH
_WIDTH, _HEIGHT = _TRAY + _POINT + _EDGE, _FIELD + 2 * _RIM
_COLUMN = 5 * _CHECKER + 5
_FELT, _POINT_COLOURS = "#1f4f46", ("#c9a66b", "#12332e")


def _place_name(seat: int, point: int) -> str:
    if point in (BAR, OFF):
        return f"{'bar' if point == BAR else 'off'}{seat}"
    return str(BAR - point if seat else point)


def _column(left: float, *, low: bool, pitch: float = _CHECKER, **kind: Any) -> Place:
    """A place that fills from the bottom edge if it is `low`, or else from the top."""
    top, first = _RIM + low * (_FIELD - _COLUMN), _RIM + pitch / 2 + 2
    box = (left, top, _POINT, _COLUMN)
    return Place(box, _HEIGHT - first, -pitch, **kind) if low else Place(box, first, pitch, **kind)


def _places() -> dict[str, Place]:
    places = {}
    for point in range(1, BAR):
        column = 12 - point if point <= 12 else point - 13
        left = _EDGE + column * _POINT + (column >= 6) * _BAR_WIDTH
        places[str(point)] = _column(left, low=point <= 12, room=5)
    for seat, outwards in enumerate((-1, 1)):
        # A checker on the bar waits on the side where it will enter.
        box = (_EDGE + _HALF, _RIM + seat * _FIELD / 2, _BAR_WIDTH, _FIELD / 2)
        first = _HEIGHT / 2 + outwards * 1.2 * _CHECKER
        places[f"bar{seat}"] = Place(box, first, outwards * _CHECKER, room=4)
        places[f"off{seat}"] = _column(_TRAY, low=not seat, pitch=18.4, room=CHECKERS, shape="slab")
    return places


def _rectangle(left: float, top: float, width: float, height: float, fill: str, rx: int = 4) -> str:
    return f'<rect x="{left}" y="{top}" width="{width}" height="{height}" rx="{rx}" fill="{fill}"/>'


def _backdrop(places: dict[str, Place]) -> str:
    slabs = "".join(
        f'<g id="slab{seat}" stroke="{rim}">{_rectangle(-26, -8, 52, 16, body)}</g>'
        for seat, (_, body, rim) in enumerate((WHITE, _RED))
    )
    parts = [
        f"<defs>{round_pieces(_CHECKER / 2 - 0.75, (WHITE, _RED), grooved=True)}{slabs}"
        '<linearGradient id="wood" x2="1" y2="1"><stop stop-color="#5d3d26"/>'
        '<stop offset="1" stop-color="#3b2517"/></linearGradient></defs>',
        _rectangle(0, 0, _WIDTH, _HEIGHT, "url(#wood)", rx=14),
        *(_rectangle(x, _RIM, _HALF, _FIELD, _FELT) for x in (_EDGE, _EDGE + _HALF + _BAR_WIDTH)),
        *(_rectangle(*places[tray].box, "#24160d") for tray in ("off0", "off1")),
    ]
    for point in range(1, BAR):
        left, low = places[str(point)].box[0], point <= 12
        base, length = (_RIM + _FIELD, -262) if low else (_RIM, 262)
        outline = f"M{left + 2} {base}l{_POINT / 2 - 2} {length}l{_POINT / 2 - 2} {-length}z"
        parts.append(f'<path d="{outline}" fill="{_POINT_COLOURS[point % 2]}"/>')
    return "".join(parts)


def _labels(places: dict[str, Place]) -> tuple[Label, ...]:
    """Points are numbered for the side to move, and in its colour, as its moves are written."""
    return tuple(
        Label(
            str(BAR - point if seat else point),
            places[str(point)].box[0] + _POINT / 2,
            _HEIGHT - _RIM / 2 if point <= 12 else _RIM / 2,
            colour,
            20,
            seat,
        )
        for seat, colour in enumerate(("#efe3cb", "#ff9d8f"))
        for point in range(1, BAR)
    )


def _counts(position: Position, seat: int) -> list[int]:
    """The checkers of `seat` by its own numbers: off, on each point, and on the bar."""
    first = MOVER if seat == position[-1] else WAITING
    return list(position[first : first + BAR + 1].tolist())


def _named(seat: int, step: Step) -> dict[str, Any]:
    return {"from": _place_name(seat, step[0]), "to": _place_name(seat, step[1]), "hits": step[2]}


class BackgammonBoard(Board):
    kind = "checkers"
    sides = ("White", "Red")
    colours = (WHITE, _RED)
    size = (_WIDTH, _HEIGHT)
    places = _places()
    backdrop = _backdrop(places)
    labels = _labels(places)
    bottom = 0
    digit_a_die = True
    how = (
        "Drag a marked checker, or click it and then its destination. "
        "Clicking it twice plays the larger die."
    )

    def stacks(self, position: Position) -> Stacks:
        return {
            _place_name(seat, point): (seat, count)
            for seat in (0, 1)
            for point, count in enumerate(_counts(position, seat))
            if count
        }

    def tallies(self, position: Position) -> tuple[str, str]:
        pips = (sum(p * n for p, n in enumerate(_counts(position, seat))) for seat in (0, 1))
        white, red = (counted(count, "pip") for count in pips)
        return white, red

    def gesture(self, position: Position, roll: int, child: Position) -> list[dict[str, Any]]:
        """A step for each die."""
        return [_named(int(position[-1]), step) for step in find_steps(position, roll, child)]

    def step_graph(
        self, position: Position, roll: int, children: Positions
    ) -> list[dict[str, Any]]:
        seat = int(position[-1])
        return [
            {
                "move": stage.move,
                "steps": [
                    {**_named(seat, step), "die": die, "next": following}
                    for step, die, following in stage.steps
                ],
            }
            for stage in step_graph(position, roll, children)
        ]


create = BackgammonBoard
