"""Text that users give is UTF-8, with or without a byte-order mark.

A byte that is not UTF-8 becomes U+FFFD and spoils only its own word, since it is most often in a
name or a comment. A reader that keeps or refuses such a word must say why, with `explained`.
"""

from pathlib import Path
from typing import TextIO

NOT_UTF8 = "it is not UTF-8 text: save it as UTF-8"


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def is_garbled(text: str) -> bool:
    """Whether `text` came from bytes that are not UTF-8. UTF-16 shows by its NULs."""
    return "\ufffd" in text or "\0" in text


def explained(error: Exception, text: str) -> str:
    """The message of an error in reading `text`, with a note if `text` was not UTF-8."""
    if NOT_UTF8 in str(error) or not is_garbled(text):
        return str(error)
    return f"{error}. Besides, {NOT_UTF8}"
