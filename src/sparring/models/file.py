"""The model file: safetensors with one JSON entry of metadata. Loading one never runs code."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.domain import Domain, describe_rules
from sparring.io.files import write_whole
from sparring.io.stored import (
    Stored,
    StoredRules,
    check_whole,
    checksum,
    parse_json,
    validated,
    with_checksum,
)
from sparring.models.architecture import make_architecture
from sparring.models.model import Model

FORMAT_VERSION = 1
Tensors = dict[str, NDArray[Any]]


class _ModelHeader(Stored):
    game: StoredRules
    architecture: dict[str, Any]
    provenance: dict[str, Any]


def check_format(header: Any, path: Path, kind: str, newest: int) -> None:
    """Refuse a stored header that is not a Sparring `kind`, or is newer than this release."""
    if not isinstance(header, dict) or header.get("format") != f"sparring-{kind}":
        raise InputError(f"{path} is not a Sparring {kind} file")
    if header.get("version") not in range(1, newest + 1):
        raise InputError(
            f"{path} has {kind} format {header.get('version')!r}, and this release reads up to "
            f"{newest}: upgrade Sparring"
        )


def _checksum(tensors: Tensors, header: Mapping[str, Any]) -> int:
    layout = {name: [array.dtype.name, array.shape] for name, array in tensors.items()}
    return checksum([header, layout], (tensors[name] for name in sorted(tensors)))


def pack_tensors(tensors: Tensors, kind: str, version: int, header: Mapping[str, Any]) -> bytes:
    """The bytes of a file that `read_tensors` reads."""
    # safetensors stores an array's memory as it lies, whatever its strides.
    tensors = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    whole = {"format": f"sparring-{kind}", "version": version, **header}
    text = json.dumps(with_checksum(whole, partial(_checksum, tensors)))
    return safetensors.numpy.save(tensors, metadata={"sparring": text})


@contextlib.contextmanager
def _opened(path: Path, kind: str, newest: int) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = parse_json((file.metadata() or {}).get("sparring", "null"), path)
            check_format(header, path, kind, newest)
            yield header, file
    except (safetensors.SafetensorError, TypeError) as error:
        raise InputError(f"{path} is truncated, or not a Sparring {kind} file ({error})") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def read_header(path: Path, kind: str, newest: int) -> dict[str, Any]:
    """The header alone, which is quick but leaves the checksum unchecked."""
    with _opened(path, kind, newest) as (header, _):
        return header


def _read_unchecked(path: Path, kind: str, newest: int) -> tuple[dict[str, Any], Tensors]:
    with _opened(path, kind, newest) as (header, file):
        return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Any], Tensors]:
    """The header and tensors of a Sparring file of that `kind`."""
    header, tensors = _read_unchecked(path, kind, newest)
    check_whole(header, path, partial(_checksum, tensors))
    return header, tensors


def check_rules(stored: Mapping[str, Any], game: Domain, what: str) -> None:
    """Refuse something that was made for another game, or under other rules."""
    if stored in (game.identity, game.former_identity):
        return
    message = (
        f"{what} was made for {describe_rules(stored)}, not for {describe_rules(game.identity)}"
    )
    if game.name.endswith(".py"):
        # A file's version is a digest of its rules, whatever its name and the parameters it lists.
        if stored["version"] in (game.version, game.former_version):
            return
        own = game.identity["parameters"]
        if stored["name"] == game.name and stored["parameters"].items() <= own.items():
            # What was stored before a constant became a parameter does not say what it was.
            unless = ", unless a parameter was another" * (stored["parameters"] != own)
            message += (
                f": the rules in that file have changed since{unless}. Train it again; or if "
                "they still play the same, `sparring carry-over` copies it across, given the old "
                "file too"
            )
    raise InputError(message)


def pack_model(model: Model) -> bytes:
    """The bytes of the model's file."""
    architecture = model.architecture
    header = {
        "game": model.game.identity,
        "architecture": {"kind": architecture.kind, **architecture.options()},
        "provenance": dict(model.provenance),
    }
    return pack_tensors(architecture.tensors(model.weights), "model", FORMAT_VERSION, header)


def save_model(model: Model, path: str | Path, *, durable: bool = True) -> None:
    """Write `model` to `path`. A failure leaves any file that was there as it was."""
    write_whole(Path(path), pack_model(model), durable=durable)


def is_model_file(path: Path) -> bool:
    try:
        read_header(path, "model", FORMAT_VERSION)
    except InputError:
        return False
    return True


def stored_rules(path: Path) -> dict[str, Any]:
    """The `Domain.identity` of the game that the model in `path` was made for."""
    return validated(
        _ModelHeader, read_header(path, "model", FORMAT_VERSION), path
    ).game.model_dump()


def read_model(path: Path, game: Domain, *, any_rules: bool = False) -> Model:
    """The model in `path`, which must have been made for `game`, unless `any_rules` will do."""
    header, tensors = _read_unchecked(path, "model", FORMAT_VERSION)
    stored = validated(_ModelHeader, header, path)
    try:
        if not any_rules:
            check_rules(stored.game.model_dump(), game, "the model")
        options = dict(stored.architecture)
        architecture = make_architecture(options.pop("kind"), game, options)
        model = Model(game, architecture, architecture.weights(tensors), stored.provenance)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: the model's description is damaged ({error!r})") from None
    check_whole(header, path, partial(_checksum, tensors))  # last, since the faults above say more
    return model
