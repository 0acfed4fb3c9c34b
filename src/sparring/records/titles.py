"""Tells the titles and headings among records from data, which is never passed over in silence."""

import re
from datetime import datetime, timedelta

_SQUARE = r"[a-h][1-8]"
_STEP = r"(?:bar|\d\d?)/(?:off|\d\d?)[*()\d]{0,4}"
_DATA = re.compile(
    rf"(?:{_SQUARE}[\s,;.)\d-]{{0,8}}){{4}}"
    rf"|(?<![a-z\d]){_SQUARE}(?:[\s,;.\d-]{{0,8}}{_SQUARE}){{1,2}}[\s,;.\d*+-]{{0,12}}$"
    rf"|(?<![\w/]){_STEP}[ ,]{{1,4}}{_STEP}(?!/)|xgid ?[=:]|position ?id ?:"
    rf"|{_SQUARE} ?: ?[-+]\d"
    r"|(?<![-.xo*])(?=[-.]*+[xo])[-.xo*]{16}"
    r"|^[\s|\d]{0,8}(?=[-. |]{0,24}[xobw])(?:[-.xo*bw][ |]{0,3}){8,16}[\s|\d]{0,8}$"  # a row
    r"|(?<!\d)(?:\d{1,3}[ \t,;|-]{1,3}){8}|\d{20}",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[A-Za-z0-9+/]{11,}")
_WINDOW = 32
_SCANNED = 4096


def _is_code(token: str) -> bool:
    is_mixed = sum(map(str.isupper, token)) >= 5 and re.search(r"[a-z][A-Z]", token)
    return bool(is_mixed or "AAA" in token or len(token) >= _WINDOW)


def has_code(line: str) -> bool:
    """Whether most of `line` is no word, but something like a Position ID. Its case matters."""
    line = line.strip()[:_SCANNED]
    return 2 * sum(map(len, filter(_is_code, _TOKEN.findall(line)))) > len(line)


def _has_board(line: str) -> bool:
    """Whether a long stretch of `line` uses at most four distinct symbols, as a board does."""
    marks = re.sub(r"[\s/|,]", "", line)
    windows = (marks[first : first + _WINDOW] for first in range(0, len(marks) - _WINDOW + 1, 8))
    return any(
        len(set(window)) <= 4 and any(c.isalnum() and window.count(c) > 2 for c in set(window))
        for window in windows
    )


def looks_like_data(line: str) -> bool:
    """Whether `line` may be moves or a position, also if mistyped or in a notation that we lack."""
    return has_code(line) or _has_board(line[:_SCANNED]) or bool(_DATA.search(line))


def is_prose(line: str) -> bool:
    """A stricter test for a title, for where we do not know what the game's data look like."""
    words = re.findall(r"\b[^\W\d_]{3,}\b", line.lower())
    letters = sum(len(word) for word in words if word != "pass" and len(set(word)) > 2)
    return 3 * letters > len("".join(line.split())) and not looks_like_data(line)


def year_in(date: str) -> int:
    """The year in `date`, or 0 if it has none."""
    if re.fullmatch(r"[0-9]{9}|1[0-8][0-9]{8}", date):  # Unix seconds, as in old GGS games
        return (datetime(1970, 1, 1) + timedelta(seconds=int(date))).year
    if re.fullmatch(r"[1-6][0-9]{4}(?:\.[0-9]+)?", date):  # a spreadsheet's count of days
        return (datetime(1899, 12, 30) + timedelta(days=float(date))).year
    year = re.search(r"(?<!\d)(?:19|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))", date)
    return int(year[0]) if year else 0
