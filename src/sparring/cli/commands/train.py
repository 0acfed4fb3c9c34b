"""`sparring train`. A method's options come from its settings, so a second pass reads them."""

import inspect
import itertools
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

import typer

from sparring import plugins
from sparring.cli import options
from sparring.cli.help import Job, example
from sparring.cli.output import print_json, resumable, showing_progress
from sparring.errors import InputError

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

_METHODS = plugins.names_in("sparring.learn.methods")
_PATHS = ("--out", "--start", "--opponent", "--benchmark", "--openings")
OPTIONS = {
    "add_help_option": False,
    "context_settings": {"ignore_unknown_options": True, "allow_extra_args": True},
}

JOB = Job.LEARN
EXAMPLE = "train examples/connect_four.py --minutes 2 --out runs/four"


def _train(
    game: options.Game,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder to start or resume.")],
    method: Annotated[
        str | None,
        typer.Argument(
            metavar="[METHOD]",
            help=f"One of: {', '.join(_METHODS)}. Without one, Sparring chooses.",
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(
            help="Total minutes; a larger total continues a run. Default without a METHOD: 2."
        ),
    ] = None,
    generations: Annotated[int | None, typer.Option(help="Generations in all.")] = None,
    games: Annotated[
        int | None, typer.Option(help="Games in all, if the method counts them.")
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
    **settings: Any,
) -> None:
    from sparring.api.train import train
    from sparring.catalog.learners import find_learner

    given = {name: value for name, value in settings.items() if value is not None}
    given |= {"generations": generations, "games": games, "seed": seed, "workers": workers}
    given["scheduler"] = scheduler
    unit = "games" if method is None else find_learner(method).unit
    is_timed = method is None or minutes is not None
    label = "training" if is_timed else unit
    with resumable(), showing_progress(label, counts=not is_timed) as progress:
        result = train(game, method, out=out, minutes=minutes, progress=progress, **given)
    with showing_progress("measuring", counts=False) as progress:
        strength = result.measure_strength(progress)
    if as_json:
        print_json(asdict(result) | {"strength": strength and asdict(strength)})
    else:
        from sparring.cli.trained import show_trained

        show_trained(game, result, strength)


def _option(name: str, field: "FieldInfo") -> inspect.Parameter:
    """An option that passes its text on unparsed, so that only the settings class validates it."""
    flag, default = name.replace("_", "-"), field.default
    shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
    if field.annotation is bool:
        kind: Any = bool | None
        declaration, metavar, shown = f"--{flag}/--no-{flag}", None, "on" if default else "off"
    else:
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        kind, declaration, metavar = str | None, f"--{flag}", "|".join(choices) or "VALUE"
    text = field.description or ""
    text += "" if default is None or "Default:" in text else f" Default: {shown}."
    annotation = Annotated[kind, typer.Option(declaration, metavar=metavar, help=text)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _method_among(args: list[str]) -> str | None:
    """The first word that names a method, and not a folder called after one."""
    words = [arg.strip().lower() for arg in args]
    pairs = itertools.pairwise(["", *words])
    return next((word for flag, word in pairs if word in _METHODS and flag not in _PATHS), None)


def _refuse_options(args: list[str], parameters: list[inspect.Parameter]) -> None:
    """A method's option without a method would be taken for a METHOD, or dropped."""
    known = {"--help", "--json", *(f"--{parameter.name}" for parameter in parameters)}
    flags = [arg.partition("=")[0] for arg in args]
    unknown = next((n for n, f in enumerate(flags) if f.startswith("--") and f not in known), None)
    pairs = itertools.pairwise(["", *args[:unknown]])
    words = [word for flag, word in pairs if word[:2] != "--" and flag not in known - {"--json"}]
    if unknown is not None and len(words) < 2:
        raise InputError(
            f"{flags[unknown]} is no option of train without a METHOD. To set a method's options, "
            "name it, as in: sparring train GAME td --help"
        )


def command(context: typer.Context) -> None:
    """Learn a player by self-play, in a run folder that can be resumed."""
    method = _method_among(context.args)
    parameters = list(inspect.signature(_train).parameters.values())[:-1]
    text = (
        "Learn a player. Without a METHOD, Sparring chooses how, to suit the game and the time. "
        "`sparring train GAME METHOD --help` adds that method's options."
    )
    shown = EXAMPLE
    if not method:
        from sparring.learn.settings import EvolutionSettings

        fields = EvolutionSettings.model_fields
        parameters += [_option(name, fields[name]) for name in ("start", "opponent")]
    else:
        from sparring.catalog.learners import find_learner

        learner = find_learner(method)
        parameters += [_option(*item) for item in learner.settings_class.model_fields.items()]
        text = f"{inspect.getdoc(learner)}\n\nDefault: {learner.default_steps:,} {learner.unit}."
        length = f"--{learner.unit} {learner.default_steps // 10}"
        shown = f"train othello {method} {length} --out runs/{method}"

    def second_pass(**values: Any) -> None:
        _train(**values)

    second_pass.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    second_pass.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    # With an unknown method, its name is the error to report, and not the options that follow it.
    lenient = {} if method else OPTIONS["context_settings"]
    if not method:
        _refuse_options(context.args, parameters)
    app.command(help=text, epilog=example(shown), context_settings=lenient)(second_pass)  # type: ignore[arg-type]
    app(context.args, prog_name="sparring train")
