"""What `sparring train` says at the end: how strong the player is, and what to type next."""

from typing import Any

from sparring.arena.ladder import MCTS_EXPLAINED, LadderStrength
from sparring.io.command_lines import shell_command
from sparring.learn.training import TrainResult
from sparring.report.summary import describe_strength
from sparring.runs.folder import Run, open_run
from sparring.wording import counted

_FEW_PLAYOUTS = 30


def _typed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def explicit_command(game: str, run: Run) -> str:
    """The command that makes the same weights as an automatic run, in a folder beside it."""
    assert run.automatic
    options = {"games": run.automatic["games"], **run.automatic["settings"], "seed": run.seed}
    words = [f"--{name.replace('_', '-')}={_typed(value)}" for name, value in options.items()]
    return shell_command(["sparring", "train", game, run.method, *words, f"--out={run.path}-again"])


def _in_words(strength: LadderStrength) -> str:
    lines = [f"Without any search it is {strength}.", MCTS_EXPLAINED]
    if strength.ran_out_of_time:
        lines.append(
            "That measurement used up its CPU time. For a longer one, use sparring knowledge."
        )
    if strength.is_below(_FEW_PLAYOUTS):
        lines.append(
            "This model is weak so far, and sparring diagnose may say why. With time to search, as "
            "in @200ms, the player is stronger, since it adds playouts of its own."
        )
    return "\n".join(lines)


def show_trained(typed: str, result: TrainResult, strength: LadderStrength | None) -> None:
    run = open_run(result.run)
    resumed = f", resumed from {result.resumed_from:,}" if result.resumed_from else ""
    steps = counted(result.steps, run.unit.removesuffix("s"))
    # The ladder comes first, since a few games against a weak benchmark say much less.
    ladder = f"{_in_words(strength)}\n" if strength else ""
    logged = describe_strength(run, "In training's own rough check, it" if ladder else None)
    print(f"{result.run}: {steps}{resumed}. {ladder}{logged}")
    if run.automatic:
        print(f"To repeat the run that Sparring chose:\n  {explicit_command(typed, run)}")
    if strength:
        play = shell_command(["sparring", "play", typed, f"{run.path}@200ms"])
        print(f"To play against it:\n  {play}")
    print(f"weights_sha256 {result.weights_sha256}")
