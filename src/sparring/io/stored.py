"""Checks JSON that comes from a stored file, so that damage is named and never acted on."""

import functools
import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

import pydantic

from sparring.errors import InputError

_CHECKSUM = "checksum"
Shape = TypeVar("Shape")
Summed = Callable[[Mapping[str, Any]], int]
"""Gives the checksum of a header, and of whatever else the file holds."""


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


@functools.cache
def _validator(shape: type) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(shape)


def validated(shape: type[Shape], values: Any, path: Path) -> Shape:
    """`values`, which were read from `path`, as that `shape`: a `Stored`, or a dataclass."""
    try:
        return cast(Shape, _validator(cast(type, shape)).validate_python(values))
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


def with_checksum(values: Mapping[str, Any], summed: Summed = checksum) -> dict[str, Any]:
    """`values` as JSON will give them back, and a key that `check_whole` checks."""
    plain = json.loads(json.dumps(values))
    return {**plain, _CHECKSUM: summed(plain)}


def check_whole(values: Mapping[str, Any], path: Path, summed: Summed = checksum) -> None:
    """Refuse what has changed since `with_checksum`. A stored file may have no checksum."""
    rest = {key: value for key, value in values.items() if key != _CHECKSUM}
    if _CHECKSUM in values and values[_CHECKSUM] != summed(rest):
        raise damaged(path, "its contents no longer match its checksum")
