"""Turns a sweep file into its runs, and refuses whatever can be refused before any work starts."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant, benchmark_variant
from sparring.arena.survey import plies_for_variety
from sparring.catalog.games import load_game
from sparring.catalog.learners import find_learner
from sparring.catalog.named_files import Files, digest_of, files_of, find_files, locate
from sparring.catalog.players import load_player
from sparring.catalog.tasks import begun_with
from sparring.errors import InputError, check_count, check_positive, unknown_name, warn
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.learn.settings import MAX_STEPS, Settings
from sparring.learn.timed import MAX_MINUTES
from sparring.players.failure import DEFAULT_TIMEOUT, check_timeout
from sparring.players.player import Player
from sparring.studies.runner import Training
from sparring.studies.sweep.curves import POINTS
from sparring.studies.sweep.file import MAX_RUNS, Axes, SweepFile

MINUTES = "minutes"


@dataclass(frozen=True)
class RatedGame:
    """A game, and how its final players are rated."""

    name: str
    """As the file gives it."""
    game: Domain
    opponents: list[str]
    rating: dict[str, Any]
    """The keywords of `match` that decide its games."""
    engine_timeout: float
    added_plies: dict[str, int]
    """For each opponent, the random plies that vary its games where nothing else does."""

    def options(self, opponent: str, *, varied: bool = True) -> dict[str, Any]:
        """The `rating` against `opponent`."""
        added = self.added_plies[opponent] if varied else 0
        return self.rating | {"random_plies": self.rating["random_plies"] + added}


@dataclass(frozen=True)
class Combination:
    """One combination of game, method and settings, which each seed runs once."""

    rated: RatedGame
    method: str
    steps: int
    minutes: float | None
    """If given, this replaces `steps`."""
    settings: dict[str, Any]
    """As the file gives them."""
    options: dict[str, Any]
    """The settings that are not their method's defaults for this game, without the steps."""
    files: Files
    label: str
    """What sets it apart from the other combinations of its game."""
    stem: str
    """The start of its run folders' names. It has a digest of everything that decides a run."""
    former_stems: list[str]
    """What an existing folder may have: under the game's `former_identity`, or without `pinned`."""
    pinned: dict[str, Any]
    """The `options` that equal their field's default, where this game has another default."""

    def folder_name(self, runs: Path, seed: int) -> str:
        """The name of this seed's folder in `runs`."""
        for stem in self.former_stems:
            folder = runs / f"{stem}-seed{seed}"
            if folder.exists() and self.pinned.items() <= self._as_begun(folder).items():
                return folder.name
        return f"{self.stem}-seed{seed}"

    def _as_begun(self, folder: Path) -> dict[str, Any]:
        return find_learner(self.method).settings_class.as_stored(begun_with(folder))

    def training(self, seed: int, folder: Path, begun: Path | None = None) -> Training:
        """A new run takes the defaults of the seed `begun`, so that all seeds are trained alike.

        A short run keeps champions more often than its method would, so that it has a curve.
        """
        options, kind = dict(self.options), find_learner(self.method).settings_class
        if begun and not begun_with(folder):
            own = self._as_begun(begun)
            options = {name: own[name] for name in kind.kept if own[name] is not None} | options
        if not self.minutes and "sample_every" not in options:
            usual = min(kind.model_fields["sample_every"].default, max(1, self.steps // POINTS))
            options["sample_every"] = begun_with(folder).get("sample_every", usual)
        return Training(self.method, self.steps, seed, options, self.files, self.minutes)


def _axes_of(file: SweepFile) -> dict[str, Axes]:
    """Each method's axes. A shared setting goes to the methods that have it."""
    learners = {method: find_learner(method) for method in file.methods}
    known = {
        name: {*own.settings_class.model_fields, own.unit, MINUTES}
        for name, own in learners.items()
    }
    everyone = set().union(*known.values())
    for axes, valid in [
        (file.settings, everyone),
        *((axes, known[method]) for method, axes in file.settings_by_method.items()),
    ]:
        for key in axes:
            if key not in valid:
                raise unknown_name("setting", key, valid)
    for method, own in learners.items():
        # A shared count of steps that is in another unit would leave this method at its default.
        given = {*file.settings, *file.settings_by_method.get(method, {})}
        for unit in given & {other.unit for other in learners.values()}:
            if not {own.unit, MINUTES} & given:
                warn(
                    f"{unit} has no effect on {method}, which counts {own.unit} and will run its "
                    f"default of {own.default_steps:,}: set {own.unit} too"
                )
    return {
        method: {key: values for key, values in file.settings.items() if key in known[method]}
        | file.settings_by_method.get(method, {})
        for method in file.methods
    }


def _rated_games(file: SweepFile) -> list[RatedGame]:
    """Each game is rated against those of the opponents that play it."""
    rated_games, refusals = [], {}
    timeout = check_timeout(file.rating.get("engine_timeout", DEFAULT_TIMEOUT))
    for name in file.games:
        is_file = re.match(r".*\.py\s*(:|$)", name, re.IGNORECASE) and not name.startswith("~")
        game, opponents = load_game(file.folder / name if is_file else name), {}
        for opponent in file.opponents or [game.benchmark]:
            try:
                located = locate(opponent, find_files([opponent], file.folder))
                opponents[opponent] = load_player(game, located)
            except InputError as error:
                refusals[opponent] = error
        added = {key: _added_plies(file, player) for key, player in opponents.items()}
        rated_games.append(RatedGame(name, game, [*opponents], _rating(file, game), timeout, added))
    for opponent, refusal in refusals.items():
        if not any(opponent in rated.opponents for rated in rated_games):
            raise refusal
    for rated in rated_games:
        if not rated.opponents:
            raise InputError(f"none of the opponents plays {rated.name}")
    return rated_games


def _added_plies(file: SweepFile, opponent: Player) -> int:
    if file.rating.keys() & {"epsilon", "openings", "random_plies"}:
        return 0
    return plies_for_variety(opponent.game, benchmark_variant(opponent.game), opponent.agent)


def _rating(file: SweepFile, game: Domain) -> dict[str, Any]:
    openings = None if "openings" not in file.rating else str(file.rating["openings"])
    noise = {"epsilon": game.benchmark_epsilon if openings is None else 0.0, "random_plies": 0}
    noise |= {key: file.rating[key] for key in noise if key in file.rating}
    located = openings and locate(openings, find_files([openings], file.folder))
    _, pairs = plan_match(game, file.rating.get("games"), located, 0, Variant(**noise))  # type: ignore[arg-type]
    return {"games": 2 * pairs, "openings": openings, **noise}


def shown(value: Any) -> str:
    """A setting's value, as the command line takes it."""
    if isinstance(value, list):
        return ",".join(map(shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _spelt(kind: type[Settings], key: str, value: Any) -> Any:
    """One of Sparring's own words may be typed in any case, and `true` is no way to write 1."""
    annotation = kind.model_fields[key].annotation
    if isinstance(value, bool) and bool not in (annotation, *get_args(annotation)):
        raise InputError(f"{key} is no switch, so it cannot be {shown(value)}")
    is_choice = Literal in map(get_origin, (annotation, *get_args(annotation)))
    is_word = is_choice or key in ("model", "activation")
    return value.strip().lower() if is_word and isinstance(value, str) else value


def _cell(
    file: SweepFile, rated: RatedGame, method: str, axes: Axes, values: Mapping[str, Any]
) -> Combination:
    learner, given = find_learner(method), dict(values)
    if (minutes := given.pop(MINUTES, None)) is not None:
        minutes = float(check_positive(MINUTES, minutes, MAX_MINUTES))
        if learner.unit in given:
            raise InputError(f"give {method} minutes or {learner.unit}, and not both")
    steps = check_count(
        learner.unit, given.pop(learner.unit, learner.default_steps), most=MAX_STEPS
    )
    kind = learner.settings_class
    checked = kind.checked({key: _spelt(kind, key, value) for key, value in given.items()})
    typed = checked.model_dump(mode="json", exclude_unset=True)
    files = files_of(typed, file.folder)
    task, chosen, _ = Training(method, steps, 0, typed, files).plan(rated.game)
    learner(task, chosen)  # it refuses settings that do not suit the game or the model
    options = checked.model_dump(mode="json", exclude_defaults=True)
    # With dice, td's real default may differ from the field's 0.1, so keep a given epsilon.
    if typed.get("epsilon") and isinstance(rated.game, Game) and rated.game.rules.max_rolls > 1:
        options["epsilon"] = typed["epsilon"]
    pinned = {}
    if left_out := typed.keys() - options.keys():
        plain = Training(method, steps, 0, options, files).plan(rated.game)[1]
        changed = (key for key in sorted(left_out) if getattr(plain, key) != getattr(chosen, key))
        pinned = {key: typed[key] for key in changed}
    varied = [f"{key}={shown(value)}" for key, value in values.items() if len(axes[key]) > 1]
    label = " ".join([method] * (len(file.methods) > 1 or not varied) + varied)
    stems, length = [], f"{minutes} minutes" if minutes else steps
    identities = rated.game.identity, rated.game.former_identity
    for named, identity in itertools.product((options | pinned, options), identities):
        digest = digest_of([identity, method, length, named], files)[:12]
        stem = f"{rated.game.name[:40]}-{method}-{digest}"
        stems.append(re.sub(r"[^\w-]+", "-", stem, flags=re.ASCII))
    return Combination(
        rated, method, steps, minutes, dict(values), options | pinned, files, label,
        stem=stems[0], former_stems=stems[1:], pinned=pinned,
    )  # fmt: skip


def _cells(file: SweepFile, axes_of: Mapping[str, Axes]) -> Iterator[Combination]:
    for rated, (method, axes) in itertools.product(_rated_games(file), axes_of.items()):
        for values in itertools.product(*axes.values()):
            yield _cell(file, rated, method, axes, dict(zip(axes, values, strict=True)))


def plan_sweep(file: SweepFile) -> list[Combination]:
    axes_of = _axes_of(file)
    settings = sum(math.prod(map(len, axes.values())) for axes in axes_of.values())
    if (runs := len(file.games) * settings * len(file.seeds)) > MAX_RUNS:
        raise InputError(f"this sweep would make {runs:,} runs, and the limit is {MAX_RUNS:,}")
    cells: dict[str, Combination] = {}
    for cell in _cells(file, axes_of):
        if cells.setdefault(cell.stem, cell) is not cell:
            raise InputError(f"{cell.label} on {cell.rated.name} is listed twice")
    return list(cells.values())
