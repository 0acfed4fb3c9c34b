"""Othello games in chess's Portable Game Notation, as PlayOK, FlyOrDie and Edax write it.

The board decides a game's result, since `Result` is variously discs, `0-1` or a loss on time. In
a game that stops early, `Result` is kept as the points awarded.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator

from sparring.builtin.othello.formats._squares import SQUARES
from sparring.builtin.othello.formats._text import (
    RESULT,
    Written,
    check_batches,
    format_score,
    is_title,
    named_games,
    own_start,
)
from sparring.games.game import PASS, Game
from sparring.records.records import RESIGNED, Records
from sparring.records.single_game import Heading
from sparring.records.titles import year_in

SUFFIXES = WRITES = (".pgn",)
MARK = re.compile(r"""\[\s{0,8}[A-Za-z]\w{0,40}(?:\s{0,8}["“”„]|\s{1,8}')""")

_PART = re.compile(
    r"""\[\s{0,8}+(?P<tag>\w{1,40}+)\s*+(?P<quote>(?P<straight>")|[“”„'])"""
    # A value never runs on into another tag, so that no text is scanned over and over.
    r"(?P<value>(?:(?!\\?\[\s{0,8}+\w{1,40}+\s*+(?P=quote)(?!\s{0,8}+\]))(?:\\.|[^\\\n])){0,1000}?)"
    r"""(?(straight)"|["“”„'])\s{0,8}\]"""
    # A comment that is left open ends at the next game's tags, and is a fault.
    rf"|(?P<comment>\{{(?:[^}}\n]++|\n(?! {{0,8}}{MARK.pattern}))*+\}}?)"
    r"|(?P<ggf>(?<=\();\w\w\[.*)|[;%].*|(?P<moves>[^\[{;%]+|\[)"
)
_VARIATION = re.compile(r"\([^()]*\)")
_MAX_NESTING = 20
_ONCE_A_GAME = ("event", "black", "white", "result", "fen", "variant")
_UNKNOWN = ("", "?", "-")
# Edax's FEN lists row 8 first, with p for a black disc and P for a white one.
_FEN = re.compile(r"\s*((?:[pP1-8]{1,8}/){7}[pP1-8]{1,8})\s+([bw])\b.*")


def _begins_another(name: str, tags: dict[str, str]) -> bool:
    """Whether a tag ends a game of no moves. Not every repeated one does: Edax writes two dates."""
    return name in tags and (name in _ONCE_A_GAME or (len(tags) > 1 and name == next(iter(tags))))


def _sections(text: str) -> Iterator[tuple[dict[str, str], str]]:
    """Tags, by their names in lower case, and the text that follows them."""
    tags: dict[str, str] = {}
    moves: list[str] = []
    for part in _PART.finditer(text):
        if name := (part["tag"] or "").lower():
            if moves or _begins_another(name, tags):
                yield tags, " ".join(moves)
                tags, moves = {}, []
            if not (name == "date" and year_in(tags.get(name, ""))):
                tags[name] = re.sub(r'\\([\\"])', r"\1", part["value"])
        elif part["moves"] and not part["moves"].isspace():
            moves.append(part["moves"])
        elif part["comment"] and not part["comment"].endswith("}"):
            moves.append(part["comment"])
        elif part["ggf"]:
            yield tags, " ".join(moves).removesuffix("(")
            yield {"format": "ggf"}, ""
            tags, moves = {}, []
    yield tags, " ".join(moves)


def _from_fen(text: str) -> str:
    if not (fen := _FEN.fullmatch(text)):
        return text
    rows = re.sub(r"\d", lambda run: "-" * int(run[0]), fen[1]).split("/")
    return f"{''.join(reversed(rows)).replace('p', 'X').replace('P', 'O')} {fen[2]}"


def _to_fen(board: str) -> str:
    marks = board[:SQUARES].replace("X", "p").replace("O", "P")
    rows = "/".join(marks[first : first + 8] for first in range(SQUARES - 8, -1, -8))
    side = "b" if board[-1] == "X" else "w"
    return f"{re.sub('-+', lambda run: str(len(run[0])), rows)} {side} - - 0 1"


def _written(game: Game, tags: dict[str, str], moves: str, score: str) -> Written:
    known = {name: value for name, value in tags.items() if value.strip() not in _UNKNOWN}
    players = known.get("black", ""), known.get("white", "")
    written = Written(Heading(players, known.get("event", ""), year_in(known.get("date", ""))))
    if known.get("format") == "ggf":
        written.fault = "it is GGF among PGN: keep each format in a file of its own"
    elif "anti" in known.get("variant", "").lower():
        written.fault = "it is a game of anti-Othello, in which the fewest discs win"
    elif "fen" in known:
        written.set_start(game, _from_fen(known["fen"]))
    written.add_moves(moves)
    written.set_score(score)
    written.set_score(known.get("result", ""), known.get("termination", ""))
    return written


def _games(game: Game, text: str) -> Iterator[Written]:
    for tags, moves in _sections(text):
        for _ in range(_MAX_NESTING if "(" in moves else 0):
            moves = _VARIATION.sub(" ", moves)
        # A result ends a game. What follows is a title, or a game without tags.
        parts = [*re.split(f"({RESULT})", moves), ""]
        for number, (part, score) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            if (tags and not number) or not is_title(part):
                yield _written(game, {} if number else tags, part, score)


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    return check_batches(game, _games(game, "".join(blocks)), source)


def write(game: Game, batches: Iterable[Records]) -> Iterator[str]:
    yield ""
    for number, (heading, recorded, names) in enumerate(named_games(batches)):
        result = format_score(recorded)
        tags = {
            "Event": heading.tournament or "?",
            "Site": "?",
            "Date": f"{heading.year or '????'}.??.??",
            "Round": "-",
            "Black": heading.players[0] or "?",
            "White": heading.players[1] or "?",
            "Result": result,
        }
        if recorded.ending == RESIGNED:
            tags["Termination"] = RESIGNED
        if start := own_start(game, recorded):
            tags |= {"SetUp": "1", "FEN": _to_fen(start)}
        words = ["1..."] if recorded.start[-1] else []
        for ply, name in enumerate(names, int(recorded.start[-1])):
            words += [f"{ply // 2 + 1}."] * (ply % 2 == 0) + ["--" if name == PASS else name]
        escaped = {name: re.sub(r'([\\"])', r"\\\1", value) for name, value in tags.items()}
        head = "".join(f'[{name} "{value}"]\n' for name, value in escaped.items())
        moves = textwrap.fill(" ".join([*words, result]), 79, break_on_hyphens=False)
        yield "\n" * bool(number) + f"{head}\n{moves}\n"
