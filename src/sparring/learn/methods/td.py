"""TD(λ) by self-play, as in Tesauro's TD-Gammon."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from sparring.arena.game_loop import BoardLoop, Variant, make_loop
from sparring.arena.play import list_games, watch_games
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.random import draws
from sparring.kernel.types import Floats, Positions
from sparring.learn.learner import State, Task
from sparring.learn.self_play.batches import Opponent
from sparring.learn.self_play.comparisons import comparisons
from sparring.learn.self_play.league import League
from sparring.learn.self_play.learner import (
    VARIED_PLIES,
    SelfPlayLearner,
    SelfPlaySettings,
    board_game,
)
from sparring.learn.self_play.replay import MAX_REPLAY, new_replay
from sparring.learn.self_play.schedule import Schedule, falling
from sparring.learn.self_play.targets import MAX_BATCH_BYTES, Targets
from sparring.learn.self_play.td_targets import TDTargets, td_targets
from sparring.learn.self_play.teacher import as_teacher
from sparring.learn.settings import Count, Counts, Name, Settings
from sparring.learn.split_sgd import note_bytes, split_trainer
from sparring.learn.trainer import Trainer, new_trainer
from sparring.models.architecture import Architecture, Evaluator, evaluator_class
from sparring.models.kinds.mlp import Network
from sparring.models.kinds.ntuple import NTuple
from sparring.models.model import Model
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable
from sparring.players.from_model import model_player
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import CompiledPlayer
from sparring.players.screening import screened
from sparring.search.budget import MAX_DEPTH
from sparring.search.by_depth import depth_agent
from sparring.search.player import BudgetedPlayer, SearchingPlayer, SearchPlayer, searching
from sparring.search.selective import selective_agent
from sparring.search.tactics import find_tactics

_DEFAULT_GAMES = 200_000
_ADAM_RATE, DISCOUNT = 0.003, 0.995
_ATTACK_ADAM_RATE, _ATTACK_EPSILON = 0.001, 0.08
_REVIVAL_POSITIONS = 20_000


class TDSettings(SelfPlaySettings):
    kept = SelfPlaySettings.kept | {"epsilon": 0.1, "discount": 1.0, "random_opening": 0}

    model: str | None = Field(
        None, description="linear, mlp or ntuple. Default: mlp, but ntuple in Othello."
    )
    hidden: Counts | None = Field(
        None, description="The width of each hidden layer of an mlp, as in 128,32. Default: 64."
    )
    activation: str | None = Field(None, description="logistic, tanh or relu. Default: relu.")
    encoding: str | None = Field(None, description="The inputs. Default: the game's richest set.")
    patterns: str | None = Field(
        None, description="An ntuple's set of patterns. Default: the largest, or Othello's lines."
    )
    epsilon: float = Field(
        0.1, ge=0, le=1, description="How often a side starts to move at random; 0 in backgammon."
    )
    random_opening: int = Field(
        0, ge=0, le=10**6,
        description="Open each game with up to this many random moves. "
        f"Default: {VARIED_PLIES} in a game file without dice whose epsilon is not 0, or else 0.",
    )  # fmt: skip
    sample_every: Count = Field(2000, description="Games between the champions that are kept.")
    rate_every: Count = Field(10_000, description="Games between matches against the benchmark.")
    predict: Literal["outcomes", "wins", "points"] | None = Field(
        None,
        description="The chance of each result, such as a gammon; of a win; or the mean points. "
        "Default: outcomes for an mlp in a game that lists them, or wins.",
    )
    margin: float = Field(
        0.0, ge=0, le=1e9, description="With wins: count a result as tanh(points / margin)."
    )
    optimizer: Literal["adam", "sgd", "split-sgd"] | None = Field(
        None,
        description="adam updates the weights after each batch, and sgd after each position. "
        "split-sgd is sgd with an ntuple's tables divided among the workers. "
        "Default: sgd for ntuple, or adam.",
    )
    learning_rate: Schedule | None = Field(
        None,
        description="A number, or GAMES:VALUE points such as 0:0.003,200000:0.0001. "
        "Default: one that suits the model, and falls to a twentieth over 200,000 games.",
    )
    burst: int = Field(
        1, gt=0, le=10**6, description="The most random moves that a side makes in a row."
    )
    depth: int = Field(1, gt=0, le=MAX_DEPTH, description="Plies that self-play searches.")
    captures: bool = Field(False, description="Self-play also searches the captures after a move.")
    discount: float | None = Field(
        None, gt=0, le=1,
        description="A result is multiplied by this for each ply until it comes, so quick wins "
        f"count more. Default: {DISCOUNT} where the players can go round in circles, or 1.",
    )  # fmt: skip
    average_rolls: bool = Field(
        False, description="Value every roll of each turn, and take its luck out of what is learnt."
    )
    replay: int = Field(
        0, ge=0, le=MAX_REPLAY,
        description="Keep this many recent positions, and learn from them in every symmetry.",
    )  # fmt: skip
    solve: int = Field(
        0,
        ge=0,
        le=10**9,
        description="Learn exact results of endings solved in this many nodes.",
    )
    opponent: Name | None = Field(
        None, description="Learn to beat this fixed player, in place of self-play."
    )
    league: int = Field(
        0, ge=0, le=10**9,
        description="Train an attacker against the champion at this interval, in games. Half of "
        "the games are then against such attackers and past champions.",
    )  # fmt: skip
    screen: Name | None = Field(
        None, description="A run of `distil`. Self-play scores only the moves that it ranks high."
    )
    teacher: Name | None = Field(
        None, description="Also learn the gaps between a turn's best moves from it, as in RUN@2."
    )
    compare: int = Field(4, ge=2, le=8, description="How many of those moves a teacher values.")
    compare_within: float | None = Field(
        None, gt=0, description="Ask a teacher only about moves within this score of the best."
    )
    compare_replies: bool = Field(
        False, description="Also learn the gaps after the best reply to each of those moves."
    )
    epochs: int = Field(
        1, gt=0, le=100, description="With a teacher or replay: how often a position is learnt."
    )
    minibatch: Count | None = Field(
        None, description="With a teacher: the games in each step of Adam. Default: the batch."
    )
    revive: bool = Field(False, description="Renew the dead units of the network to start from.")

    def games_a_step(self) -> int:
        return min(self.minibatch or self.batch, self.batch) if self.teacher else self.batch

    def without_effect(self, game: Domain, architecture: Architecture) -> dict[str, str]:
        idle = {"burst": "while epsilon is 0"} if not self.epsilon else {}
        if not self.teacher:
            names = "compare", "compare_within", "compare_replies", "minibatch"
            idle |= dict.fromkeys(names, "without a teacher")
        if not self.teacher and not self.replay:
            idle["epochs"] = "without a teacher or a replay buffer"
        if not isinstance(architecture, Network):
            idle["revive"] = "on a model without hidden units"
        return idle

    def default_model(self, game: Domain) -> str:
        return "ntuple" if board_game(game).patterns else "mlp"

    def model_defaults(self, game: Domain, kind: str) -> dict[str, Any]:
        game = board_game(game)
        encoding = self.encoding or game.richest_encoding().name
        outcomes = game.results if self.predict in (None, "outcomes") else ()
        return {"encoding": encoding, **evaluator_class(kind).self_play_options(game, outcomes)}

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        has_dice = board_game(game).rules.max_rolls > 1
        assert isinstance(architecture, Evaluator)
        has_outcomes = bool(architecture.result_points())
        predict = self.predict or ("outcomes" if has_outcomes else "wins")
        if has_outcomes and predict != "outcomes":
            raise InputError(f"the model to start from predicts outcomes, not {predict}")
        if predict == "outcomes" and not has_outcomes:
            raise InputError(
                "only an mlp with an output for each of the game's results predicts outcomes"
            )
        if self.margin and predict != "wins":
            raise InputError(f"a margin softens wins, but this run predicts {predict}")
        for name in ("solve", "captures"):
            if getattr(self, name) and has_dice:
                raise InputError(f"{name} is for games without dice, and {game.name} has them")
        if has_outcomes and (self.discount or 1) < 1:
            raise InputError("a discount is for a model that predicts wins or points")
        if self.average_rolls and (has_outcomes or not has_dice):
            raise InputError("average_rolls needs dice, and a model that predicts wins or points")
        if self.replay and (self.teacher or (self.optimizer or architecture.optimizer) != "adam"):
            raise InputError("a replay buffer needs the optimizer adam, and no teacher")
        looks_on = self.solve or self.captures or self.average_rolls or self.depth > 1
        if self.opponent and (self.teacher or looks_on):
            raise InputError(
                "against an opponent td learns only from its own moves, at one ply: "
                "it takes no teacher, solve, captures, average_rolls or depth"
            )
        if self.league and (self.opponent or self.teacher):
            raise InputError("a league brings its own opponents, and takes no other and no teacher")
        optimizer = self.optimizer or architecture.optimizer
        if optimizer == "split-sgd":
            self._check_split(board_game(game), architecture)
        rate = _ADAM_RATE if optimizer == "adam" else architecture.sgd_rate
        update: dict[str, Any] = {"predict": predict, "optimizer": optimizer}
        update["learning_rate"] = self.learning_rate or falling(rate, _DEFAULT_GAMES)
        if board_game(game).dice_explore and "epsilon" not in self.model_fields_set:
            update["epsilon"] = 0.0
        has_own_start = self.opponent or self.openings or self.random_plies
        needs_variety = board_game(game).source and self.epsilon and not (has_dice or has_own_start)
        if needs_variety and "random_opening" not in self.model_fields_set:
            update["random_opening"] = VARIED_PLIES
        if self.discount is None:
            has_circles = not has_outcomes and find_tactics(board_game(game)).has_circles
            update["discount"] = DISCOUNT if has_circles else 1.0
        if self.teacher and self.lag is None:  # the teacher's searches outweigh the play
            update["lag"] = 0
        return SelfPlaySettings.completed(self.model_copy(update=update), game, architecture)

    def _check_split(self, game: Game, architecture: Architecture) -> None:
        if self.teacher or self.predict == "points" or not isinstance(architecture, NTuple):
            raise InputError("split-sgd is for an ntuple that predicts wins, without a teacher")
        most = MAX_BATCH_BYTES // (note_bytes(architecture) * game.rules.max_plies)
        if self.batch > most:
            raise InputError(f"with split-sgd, batch must be at most {most:,} in this game")


class TD(SelfPlayLearner):
    """Temporal-difference learning by self-play, TD(λ), as in TD-Gammon."""

    method = "td"
    default_steps = _DEFAULT_GAMES
    settings_class = TDSettings
    settings: TDSettings
    _league: League | None = None

    def new_opponent(self, loop: BoardLoop) -> Opponent | None:
        if not (settings := self.settings).league:
            return super().new_opponent(loop)
        attacker = Attacker(self.task, settings)
        self._league = League(self.task, settings.league, settings.batch, attacker.against)
        # No random opening, since an attacker has learnt lines from the real start.
        real = replace(loop, spares_b=True, random_opening=0)
        return Opponent(player=self._league.agent, loop=real, every=2)

    def advance(self, state: State, steps: range) -> int:
        if self._league is None:
            return super().advance(state, steps)
        games = 0
        for turn in self._league.turns(steps):
            self._league.seat_opponent(state, turn.start)
            games += super().advance(state, turn) + self._league.recruit(state, turn.stop)
        return games

    def champion(self, state: State) -> Floats:
        if self._league:
            self._league.seat_opponent(state, int(state["games"][0]))
        return super().champion(state)

    def new_player(self, scorer: Scorer) -> CompiledPlayer:
        own, depth = self._screened(scorer), self.settings.depth
        if self.settings.captures:
            return selective_agent(own, depth=depth)
        greedy = GreedyPlayer("td", board_game(self.task.game), lambda: own)
        return searching(greedy, depth).agent

    def new_trainer(self, model: Trainable) -> Trainer:
        settings, tuples = self.settings, self.task.architecture
        if settings.optimizer != "split-sgd":
            return new_trainer(model, str(settings.optimizer), games=settings.games_a_step())
        assert isinstance(tuples, NTuple)
        plies = board_game(self.task.game).rules.max_plies
        return split_trainer(model, tuples, games=settings.batch, plies=plies)

    def new_targets(self, model: Trainable) -> Targets:
        settings, game = self.settings, board_game(self.task.game)
        outputs, key = max(1, len(model.scorer.outcomes)), self.task.key("replay")
        replay = new_replay(game, settings.replay, settings.batch, outputs, key)
        if settings.opponent:  # it may treat a position and its mirror image differently
            replay = replace(replay, orders=replay.orders[:1])
        td = td_targets(
            model,
            game,
            replay=replay,
            has_opponent=bool(settings.opponent),
            steps=settings.epochs if settings.replay else 1,
            discount=settings.discount or 1.0,
            averages_rolls=settings.average_rolls,
            solve=settings.solve,
            is_squashed=settings.predict == "wins",
            margin=settings.margin,
        )
        return self._with_teacher(td, self._screened(model.scorer)) if settings.teacher else td

    def _screened(self, scorer: Scorer) -> Scorer:
        screen = self.task.helpers.get("screen")
        if isinstance(screen, SearchingPlayer):
            raise InputError(f"a screen has to be quick, so it cannot search: {screen.name}")
        return screened(scorer, screen.agent.scorer) if screen else scorer

    def _with_teacher(self, td: TDTargets, scorer: Scorer) -> Targets:
        settings, teacher = self.settings, self.task.helpers["teacher"]
        if isinstance(teacher, BudgetedPlayer):
            raise InputError(f"a teacher of td needs a depth, as in RUN@2, not {settings.teacher}")
        agent = teacher.agent
        if len(agent.scorer.outcomes) and td.is_squashed:
            raise InputError(f"{settings.teacher} values points, but this run predicts wins")
        if isinstance(teacher, SearchPlayer):
            depth = teacher.depth
            agent = depth_agent(teacher.game, self._screened(agent.scorer), depth, depth)
        return comparisons(
            td,
            scorer,
            as_teacher(agent),
            most=settings.compare,
            within=settings.compare_within or math.inf,
            batch=settings.batch,
            minibatch=settings.games_a_step(),
            epochs=settings.epochs,
            with_replies=settings.compare_replies,
        )

    def start(self) -> State:
        state, architecture = super().start(), self.task.architecture
        if self.settings.revive and isinstance(architecture, Network):
            weights, generator = state["weights"], self.task.generator("revival")
            state["weights"] = architecture.revived(weights, self._met(weights), generator)
        return state | self._league.start(state["weights"]) if self._league else state

    def _met(self, weights: Floats) -> Positions:
        """Positions from the self-play of a model with these weights."""
        task, positions = self.task, []
        agent = model_player(Model(task.game, task.architecture, weights)).agent
        games = list_games(draws(task.key("revival"), range(_REVIVAL_POSITIONS)))
        for played in watch_games(task.loop, agent, agent, games):
            positions += list(played.positions)
            if len(positions) >= _REVIVAL_POSITIONS:
                break
        return np.array(positions)


class Attacker:
    """Learns to beat a model of the task's architecture, starting from that model's own weights."""

    def __init__(self, task: Task, own: Settings | None = None) -> None:
        """`own` are the model's training settings. Its predict, margin and discount are kept."""
        architecture = task.architecture
        self._victim = model_player(Model(task.game, architecture, task.initial_weights()))
        assert isinstance(architecture, Evaluator)
        rate = _ATTACK_ADAM_RATE if architecture.optimizer == "adam" else architecture.sgd_rate
        kept = own.model_dump(include={"predict", "margin", "discount"}) if own else {}
        settings = TDSettings(
            opponent="victim", lag=0, learning_rate=str(rate), epsilon=_ATTACK_EPSILON, **kept
        )
        loop = make_loop(task.game, Variant(epsilon=_ATTACK_EPSILON))
        self._learner = TD(replace(task, loop=loop, opponent=self._victim, helpers={}), settings)

    def stages(self, weights: Floats, games: range, count: int) -> Iterator[Floats]:
        """Yield the attacker's weights after each of `count` equal parts of the `games`."""
        self._victim.agent.load(self._victim.agent, weights)
        state = self._learner.start() | {"weights": weights.copy()}
        for first, last in itertools.pairwise(np.linspace(games.start, games.stop, count + 1)):
            self._learner.advance(state, range(int(first), int(last)))
            yield state["weights"].copy()

    def against(self, weights: Floats, games: range) -> Floats:
        return next(self.stages(weights, games, 1))


LEARNER = TD
