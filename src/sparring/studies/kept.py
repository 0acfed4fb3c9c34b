"""A finished piece of work, kept in a small file so that a study that is resumed skips it."""

import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Any, TypeVar

from sparring.errors import InputError
from sparring.io.files import write_whole
from sparring.io.stored import check_whole, parse_json, validated, with_checksum

Record = TypeVar("Record")


def read_kept(path: Path, shape: type[Record]) -> Record | None:
    """The record at `path`; None if it is missing or damaged, so that the work is done again."""
    with contextlib.suppress(FileNotFoundError, InputError):
        stored = parse_json(path.read_bytes(), path)
        record = validated(shape, stored, path)
        check_whole(stored, path)
        return record
    return None


def keep(path: Path, format: str, record: Any) -> None:
    stored = {"format": f"sparring-{format}", "version": 1, **dataclasses.asdict(record)}
    write_whole(path, json.dumps(with_checksum(stored)).encode(), durable=False)
