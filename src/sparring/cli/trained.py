"""What `sparring train` says at the end: how strong the player is, and what to type next."""

from typing import Any

from sparring.arena.ladder import MCTS_EXPLAINED, LadderStrength
from sparring.arena.match import MatchResult
from sparring.io.command_lines import shell_command
from sparring.learn.training import TrainResult
from sparring.report.summary import describe_strength
from sparring.runs.folder import Run, open_run
from sparring.wording import counted, share

_FEW_PLAYOUTS = 30


def _option(name: str, value: Any) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f"--{flag}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"


def explicit_commands(game: str, run: Run) -> list[str]:
    """The commands that repeat an automatic run's weights in new folders, one for each stage."""
    commands, start = [], dict[str, str]()
    own = {"opponent": run.settings["opponent"]} if run.settings.get("opponent") else {}
    for number, stage in enumerate(run.stages, 1):
        out = f"{run.path}-again" + f"-stage{number}" * (number < len(run.stages))
        options = {"games": stage.ends - stage.begins, "lag": 0, **stage.settings, **start, **own}
        options["seed"] = run.seed
        words = [_option(*item) for item in (options | {"out": out}).items()]
        commands.append(shell_command(["sparring", "train", game, run.method, *words]))
        start = {"start": out}
    return commands


def _gain_in_words(run: Run, gain: MatchResult) -> str:
    (low, high), minutes = gain.interval, run.stages[-2].minutes
    minutes = int(minutes) if minutes.is_integer() else minutes
    verdict = "It is stronger" if low > 0.5 else "It is weaker" if high < 0.5 else "No change shows"
    return (
        f"{verdict}: it scores {share(gain.score, gain.interval)} in {gain.games:,} games against "
        f"itself after {counted(minutes, 'minute')}, both without search."
    )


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
    if result.gain:
        print(_gain_in_words(run, result.gain))
    if run.automatic:
        print("To repeat the run that Sparring chose:", *explicit_commands(typed, run), sep="\n  ")
    if strength:
        play = shell_command(["sparring", "play", typed, f"{run.path}@200ms"])
        print(f"To play against it:\n  {play}")
    print(f"weights_sha256 {result.weights_sha256}")
