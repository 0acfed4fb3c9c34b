"""The settings that every learner has. Each field is also an option of `sparring train`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import pydantic
from pydantic import BeforeValidator, Field

from sparring.arena.game_loop import NOISE
from sparring.arena.match import MAX_GAMES
from sparring.errors import InputError, unknown_name
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.models.architecture import Architecture

MAX_STEPS = 10**12
MODEL_SETTINGS = {"model", "hidden", "encoding", "activation", "patterns", "phases"}


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return [value] if isinstance(value, int) else value


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path | int) else value


Count = Annotated[int, Field(gt=0, le=MAX_STEPS)]
Counts = Annotated[tuple[Count, ...], BeforeValidator(_as_list)]
"""Whole numbers above 0, which may be written `50,10`."""
Name = Annotated[str, BeforeValidator(_as_text)]
"""A name, a path or a number, kept as text."""


class Settings(pydantic.BaseModel):
    """A run stores these, and is resumed only with the same ones."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    kept: ClassVar[dict[str, Any]] = {"knows_past": False, "rate_plies": None, "encoding": None}
    """Settings that a resumed run takes from its stored ones unless they are given.

    Their defaults for a new run may differ. The value here holds for a run that stores none.
    """

    model: str | None = Field(
        None, description="The kind of model, such as linear. Default: mlp, or genome in a contest."
    )
    hidden: Counts | None = Field(
        None, description="The width of each hidden layer of an mlp, as in 50,10. Default: 20."
    )
    encoding: str | None = Field(None, description="The inputs. Default: the game's first set.")
    activation: str | None = Field(
        None, description="An mlp's hidden units: logistic, tanh or relu. Default: logistic."
    )
    patterns: str | None = Field(
        None, description="An ntuple's set of patterns, by name. Default: the smallest."
    )
    phases: Count | None = Field(
        None, description="Parts of the game with their own ntuple weights. Default: 1."
    )
    start: Name | None = Field(
        None, description="Start from this model file or run. Larger --hidden or --phases grow it."
    )
    epsilon: float = Field(0.0, ge=0, le=1, description="How often both sides move at random.")
    openings: Name | None = Field(
        None,
        description="Start games from every sequence of this many plies, or from a file's lines.",
    )
    random_plies: int = Field(0, ge=0, description="Open each game with this many random moves.")
    frozen_dice: int | None = Field(
        None, ge=0, description="Give every game the one dice sequence that has this number."
    )
    knows_past: bool = Field(
        True, description="Whether the players see the game's earlier positions, and avoid circles."
    )
    benchmark: Name | None = Field(
        None, description="The player that measures strength. Default: the game's, such as pubeval."
    )
    sample_every: Count = Field(100, description="Steps between the champions that are kept.")
    rate_every: Count = Field(1000, description="Steps between matches against the benchmark.")
    rate_games: int = Field(200, gt=0, le=MAX_GAMES, description="Games in each of those matches.")
    rate_plies: int | None = Field(
        None,
        ge=0,
        description="Random moves that open those games. Default: a few, if they would repeat.",
    )

    def default_model(self, game: Domain) -> str:
        return "mlp" if isinstance(game, Game) else "genome"

    def model_defaults(self, game: Domain, kind: str) -> dict[str, Any]:
        """Options of a new model, where this method prefers others to the model's own."""
        return {}

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        """These settings, with the method's defaults that depend on the game or the model."""
        return self

    def spelt_out(self, game: Domain, architecture: Architecture) -> Self:
        """`completed`, and with the model and benchmark, so that a run records what it used."""
        used = {name: architecture.options().get(name) for name in ("hidden", "encoding")}
        used |= {"model": architecture.kind, "benchmark": self.benchmark or game.benchmark}
        return self.completed(game, architecture).model_copy(update=used)

    def without_effect(self, game: Domain, architecture: Architecture) -> dict[str, str]:
        """The settings that do nothing, each with the end of the warning "NAME has no effect …".

        Call it on the completed settings. A user who gave one of those listed gets the warning.
        """
        return {}

    @classmethod
    def as_stored(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A run's `stored` settings, with values for those that it lacks."""
        return {**cls.model_construct().model_dump(mode="json"), **cls.kept, **stored}

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """The settings that `values` name, or an `InputError` for the first that is wrong."""
        for name in values.keys() - cls.model_fields.keys():
            raise unknown_name("setting", name, cls.model_fields)
        try:
            return cls(**values)
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
            if not fault["loc"]:
                raise InputError(reason) from None
            raise InputError(f"{fault['loc'][0]} {reason}, not {fault['input']!r}") from None


class EvolutionSettings(Settings):
    """What the learners that compare weight vectors share."""

    kept = Settings.kept | {"epsilon": 0.0}

    epsilon: float = Field(
        0.0, ge=0, le=1,
        description="How often both sides move at random. "
        f"Default: {NOISE} in a board game without dice, openings or random plies, or else 0.",
    )  # fmt: skip
    opponent: Name | None = Field(
        None, description="Learn against this fixed player, in place of self-play."
    )

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        """Without any chance, two players would meet in the same two games every time."""
        lacks_dice = isinstance(game, Game) and game.rules.max_rolls == 1
        is_chosen = self.openings or self.random_plies or "epsilon" in self.model_fields_set
        return self.model_copy(update={"epsilon": NOISE}) if lacks_dice and not is_chosen else self
