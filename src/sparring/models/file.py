"""The model file: safetensors with one JSON entry of metadata. Loading one never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.files import write_whole
from sparring.games.interface.domain import Domain, describe_rules
from sparring.models.architecture import make_architecture
from sparring.models.model import Model

FORMAT_VERSION = 1
Tensors = dict[str, NDArray[Any]]


def check_format(header: Any, path: Path, kind: str, newest: int) -> None:
    """Refuse a stored header that is not a Sparring `kind`, or is newer than this release."""
    if not isinstance(header, dict) or header.get("format") != f"sparring-{kind}":
        raise InputError(f"{path} is not a Sparring {kind} file")
    if header.get("version") not in range(1, newest + 1):
        raise InputError(
            f"{path} has {kind} format {header.get('version')!r}, and this release reads up to "
            f"{newest}: upgrade Sparring"
        )


def pack_tensors(tensors: Tensors, kind: str, version: int, header: Mapping[str, Any]) -> bytes:
    """The bytes of a file that `read_tensors` reads."""
    text = json.dumps({"format": f"sparring-{kind}", "version": version, **header})
    return safetensors.numpy.save(tensors, metadata={"sparring": text})


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Any], Tensors]:
    """The header and tensors of a Sparring file of that `kind`."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("sparring", "null"))
            check_format(header, path, kind, newest)
            return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, json.JSONDecodeError, TypeError) as error:
        raise InputError(f"{path} is truncated, or not a Sparring {kind} file ({error})") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def check_rules(stored: Mapping[str, Any], game: Domain, what: str) -> None:
    """Refuse something that was made for another game, or under other rules."""
    if stored == game.identity:
        return
    message = (
        f"{what} was made for {describe_rules(stored)}, not for {describe_rules(game.identity)}"
    )
    if game.name.endswith(".py"):
        # A file's version is a digest of its rules, whatever its name and the parameters it lists.
        if stored["version"] == game.version:
            return
        if (stored["name"], stored["parameters"]) == (game.name, game.identity["parameters"]):
            message += ": the rules in that file have changed since"
    raise InputError(message)


def pack_model(model: Model) -> bytes:
    """The bytes of its file."""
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
        read_tensors(path, "model", FORMAT_VERSION)
    except InputError:
        return False
    return True


def read_model(path: Path, game: Domain) -> Model:
    """The model in `path`, which must have been made for `game`."""
    header, tensors = read_tensors(path, "model", FORMAT_VERSION)
    try:
        check_rules(header["game"], game, "the model")
        options = dict(header["architecture"])
        architecture = make_architecture(options.pop("kind"), game, options)
        return Model(game, architecture, architecture.weights(tensors), dict(header["provenance"]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: the model's description is damaged ({error!r})") from None
