"""What a run that trains for a number of minutes stores of its plan. More minutes add a stage."""

from typing import Any

from pydantic import Field, NonNegativeInt

from sparring.io.stored import Stored


class Stage(Stored):
    """It is planned a leg at a time, and each leg is stored before it is played."""

    minutes: float = Field(gt=0, allow_inf_nan=False)
    """Of the whole run, at the end of this stage."""
    seconds: float = Field(ge=0, allow_inf_nan=False)
    """This stage's time for learning, rating and saving."""
    begins: NonNegativeInt
    ends: NonNegativeInt
    """The run's steps at its start, and at the end of the latest leg."""
    is_planned: bool = False
    """Whether that leg is the last."""
    is_afresh: bool = False
    """Whether a new learner takes over the champion at `begins`, and counts its steps from 0."""
    is_interim: bool = False
    """Whether Sparring chose to end it before the minutes that were asked for."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that Sparring chose, with their schedules up to `ends`."""
    falling: dict[str, list[float]] = Field(default_factory=dict)
    """The settings that go in a line from one value to another as the stage's time passes."""

    @property
    def first_step(self) -> int:
        """The run's step at which the learner's own count is 0."""
        return self.begins if self.is_afresh else 0
