"""Checks JSON that comes from a stored file, so that damage is named and never acted on."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from sparring.errors import InputError

Shape = TypeVar("Shape", bound=pydantic.BaseModel)


class Stored(pydantic.BaseModel):
    """The shape of some stored JSON. Keys that a later release adds are ignored."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True, defer_build=True)


class StoredRules(Stored):
    """A `Domain.identity`."""

    name: str
    version: str
    parameters: dict[str, Any]


def damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}")


def parse_json(text: str | bytes, path: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from None


def validated(shape: type[Shape], values: Any, path: Path) -> Shape:
    """`values`, which were read from `path`, as that `shape`."""
    try:
        return shape.model_validate(values)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise damaged(path, f"it has no valid {'.'.join(map(str, fault['loc']))!r}") from None


def checksum(values: Any, blocks: Iterable[Any] = ()) -> int:
    """The CRC-32 of JSON `values`, however they are laid out, and then of the bytes of `blocks`.

    It finds accidents, not forgeries, and is quick enough for every load of a large model.
    """
    crc = zlib.crc32(json.dumps(values, sort_keys=True).encode())
    for block in blocks:
        crc = zlib.crc32(block, crc)
    return crc
