"""AlphaZero (Silver and others 2018), with the Gumbel search of Danihelka and others (2022)."""

from typing import Any, Self

from pydantic import Field

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.learn.self_play.learner import (
    SelfPlayLearner,
    SelfPlaySettings,
    board_game,
)
from sparring.learn.self_play.schedule import Schedule
from sparring.learn.self_play.search_targets import search_targets
from sparring.learn.self_play.targets import Targets
from sparring.learn.settings import Count, Counts
from sparring.models.architecture import Architecture, Evaluator, evaluator_class
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable
from sparring.players.player import CompiledPlayer
from sparring.search.gumbel import MAX_SIMULATIONS, gumbel_agent

_DEFAULT_GAMES = 50_000


class AlphaZeroSettings(SelfPlaySettings):
    needs_findings = True

    model: str | None = Field(None, description="A kind that can have a policy. Default: mlp.")
    hidden: Counts | None = Field(
        None, description="The width of each hidden layer, as in 128,32. Default: 128."
    )
    activation: str | None = Field(None, description="logistic, tanh or relu. Default: relu.")
    encoding: str | None = Field(None, description="The inputs. Default: the game's richest set.")
    simulations: int = Field(16, ge=2, le=MAX_SIMULATIONS, description="Simulations for each move.")
    learning_rate: Schedule | None = Field(
        f"0:0.005,{_DEFAULT_GAMES}:0.0002", description="A number, or GAMES:VALUE points."
    )
    trace_decay: Schedule = Field(
        "0.7", description="λ: 1 learns values from results alone, and 0 from the search alone."
    )
    batch: int = Field(32, gt=0, le=10**5, description="Games that are learnt together.")
    epochs: int = Field(1, gt=0, le=100, description="How often each position is learnt.")
    random_opening: int = Field(
        4, ge=0, le=10**6, description="Open each game with up to this many random moves."
    )
    sample_every: Count = Field(1000, description="Games between the champions that are kept.")
    rate_every: Count = Field(5000, description="Games between matches against the benchmark.")

    def model_defaults(self, game: Domain, kind: str) -> dict[str, Any]:
        encoding = self.encoding or board_game(game).richest_encoding().name
        return {"encoding": encoding, **evaluator_class(kind).policy_options()}

    def completed(self, game: Domain, architecture: Architecture) -> Self:
        if not (isinstance(architecture, Evaluator) and architecture.has_policy()):
            raise InputError(
                "alphazero needs a model with a policy, and the one to start from has none"
            )
        return super().completed(game, architecture)


class AlphaZero(SelfPlayLearner):
    """A policy and a value, learnt from tree search in self-play, as in AlphaZero."""

    method = "alphazero"
    default_steps = _DEFAULT_GAMES
    settings_class = AlphaZeroSettings
    settings: AlphaZeroSettings

    def new_player(self, scorer: Scorer) -> CompiledPlayer:
        return gumbel_agent(board_game(self.task.game), scorer, self.settings.simulations)

    def new_targets(self, model: Trainable) -> Targets:
        return search_targets(board_game(self.task.game).rules, self.settings.epochs)


LEARNER = AlphaZero
