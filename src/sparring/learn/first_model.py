"""The model that a run starts with: a new one, or one that it is given, which may grow."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.kernel.random import stream_key
from sparring.learn.settings import MODEL_SETTINGS, Settings
from sparring.models.architecture import Architecture, make_architecture
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.runs.folder import LATEST_MODEL


def _given_options(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(include=MODEL_SETTINGS - {"model"}, exclude_none=True)


def new_architecture(game: Domain, settings: Settings) -> Architecture:
    kind = settings.model or settings.default_model(game)
    options = settings.model_defaults(game, kind) | _given_options(settings)
    return make_architecture(kind, game, options)


def grown(start: Model, settings: Settings, seed: int) -> Model:
    """`start`, grown to the size that `settings` ask for."""
    game, kind, options = start.game, start.architecture.kind, start.architecture.options()
    if settings.model not in (None, kind):
        raise InputError(f"{settings.start} is a {kind} model, not {settings.model}")
    asked = make_architecture(kind, game, options | _given_options(settings))
    changed = [name for name, value in asked.options().items() if value != options[name]]
    if not changed:
        return start
    generator = np.random.default_rng(stream_key(seed, "train/growth"))
    if (weights := start.architecture.grow(start.weights, asked, generator)) is None:
        raise InputError(
            f"{settings.start} was made with other {changed[0]}: leave {changed[0]} out. A model "
            "can only grow: by wider layers, by further relu layers that are no narrower than its "
            "last, or by splitting its phases"
        )
    return Model(game, asked, weights)


def as_begun(game: Domain, asked: Architecture, out: Path | None) -> Architecture:
    """The architecture that the run in `out` began with, or else `asked`.

    A stored run may have other patterns than the same options would give a new one.
    """
    if out is not None and (out / LATEST_MODEL).is_file():
        with contextlib.suppress(InputError):  # the writer has the better message
            begun = read_model(out / LATEST_MODEL, game).architecture
            encodings = [each.options().get("encoding") for each in (begun, asked)]
            if type(begun) is type(asked) and encodings[0] == encodings[1]:
                return begun
    return asked
