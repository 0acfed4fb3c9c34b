"""What a run that trains for a number of minutes stores of its plan. More minutes add a stage."""

from typing import Any

from pydantic import Field, NonNegativeInt

from sparring.io.stored import Stored


class Stage(Stored):
    """A stage is planned one stretch, or leg, at a time. Each is stored before it is played."""

    minutes: float = Field(gt=0, allow_inf_nan=False)
    """The minutes of the whole run at the end of this stage."""
    seconds: float = Field(ge=0, allow_inf_nan=False)
    """This stage's time for learning, rating and saving."""
    begins: NonNegativeInt
    """The run's step at the start of this stage."""
    ends: NonNegativeInt
    """The run's step at the end of the latest leg."""
    is_planned: bool = False
    """Whether that leg is the last."""
    is_afresh: bool = False
    """Whether a new learner takes over the champion at `begins`, and counts its steps from 0."""
    is_interim: bool = False
    """Whether Sparring chose to end this stage early, and give the remaining minutes to another."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """The settings that Sparring chose, with their schedules up to `ends`."""
    falling: dict[str, list[float]] = Field(default_factory=dict)
    """The first and last value of each setting that changes linearly with the stage's time."""

    @property
    def first_step(self) -> int:
        """The run's step at which the learner's own count is 0."""
        return self.begins if self.is_afresh else 0
