"""`--help`: the first steps, all the commands by job, and an example under each."""

from enum import Enum
from typing import Any

from typer.core import TyperGroup


class Job(Enum):
    LEARN = "Learn a player"
    MEASURE = "Measure players"
    EXPLAIN = "Explain a run or a game"
    PLAY = "Play and review"
    EXPERIMENT = "Run experiments"
    FILES = "Move games and models in and out"


def example(command: str) -> str:
    """An epilog. Click leaves a paragraph that begins with a backspace unwrapped."""
    return f"\b\nExample:\n  sparring {command}"


_FIRST_STEPS = {
    "check": "the rules in your game file",
    "train": "a player for it",
    "play": "against that player in the browser",
    "match": "two players, to see which is stronger",
    "diagnose": "a run that disappoints",
}


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Most people need only these"):
            formatter.write_dl(list(_FIRST_STEPS.items()))
        for job in Job:
            own = [each for each in self.commands.values() if each.rich_help_panel == job.value]  # type: ignore[attr-defined]
            with formatter.section(job.value):
                formatter.write_dl([(each.name, each.help) for each in own])
