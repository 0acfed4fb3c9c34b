"""`too-little-capacity`: a larger model fits the same targets clearly better.

Two probes learn the value of the latest champion's play from the same games: one of its own shape,
and a larger one. Both start afresh, so that a fault in the champion's training is not blamed on
its size.
"""

import numpy as np

from sparring.arena.game_loop import BoardLoop, Variant, make_loop
from sparring.arena.trajectory import Trajectory
from sparring.diagnose.finding import CannotTell, DoesNotApply, Reading, above, both
from sparring.diagnose.replay import Replay
from sparring.games.encoding import Viewpoint
from sparring.kernel.types import Doubles, Ints
from sparring.learn.self_play.batches import Copy, SelfPlay
from sparring.learn.self_play.td_targets import td_targets
from sparring.learn.trainer import new_trainer
from sparring.models.architecture import Evaluator, evaluator_class, make_architecture
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.statistics.intervals import mean_interval
from sparring.wording import share

THRESHOLD = 0.02
"""The share of what the larger probe explains that the other misses."""
CLEAR = 0.15
"""A share so large that it decides alone: large tables fit well long before they play well."""
STRONGER = 0.55
"""The larger probe's score against the other, when each plays by its values."""
_LITTLE_EXPLAINED = 0.25
GAMES, _LEAST_GAMES, _TEST_GAMES, _BATCH = 16_000, 1000, 2000, 5
_ADAM_RATE, _TRACE_DECAY, _SHARE, _PARTS = 0.004, 0.7, 0.25, 20


def _larger(replay: Replay, own: Evaluator) -> Evaluator:
    game = replay.board_game
    if not (changes := own.larger(game)):
        raise DoesNotApply("this kind of model has no larger form for this game")
    options = own.options()
    if (kind := changes.pop("model", own.kind)) != own.kind:
        options = evaluator_class(kind).self_play_options(game, ()) | {
            "encoding": own.encoding.name
        }
    larger = make_architecture(kind, game, options | changes)
    assert isinstance(larger, Evaluator)
    return larger


def _varied(replay: Replay) -> Variant:
    """On a few lines of play, a larger model would win just by learning them by heart."""
    if replay.board_game.rules.max_rolls > 1:
        return Variant(epsilon=0.05)
    return Variant(epsilon=0.15, random_plies=4)


def _probe(replay: Replay, architecture: Evaluator, champion: Player, games: int) -> Model:
    loop, model = make_loop(replay.game, _varied(replay)), architecture.new_trainable()
    assert isinstance(loop, BoardLoop)
    trainer = new_trainer(model, architecture.optimizer, games=_BATCH)
    start = architecture.random_weights(np.random.default_rng(replay.key("probe weights")))
    trainer.restore(start, np.zeros((2, len(start)), np.float32))
    targets = td_targets(
        model, replay.board_game, is_squashed=not architecture.result_points(), margin=0
    )
    rate, batches = _ADAM_RATE if trainer.uses_adam else architecture.sgd_rate, games // _BATCH
    copies, key = [Copy(model=model, player=champion.agent)], replay.key("probe")
    SelfPlay(loop, copies, trainer, targets, size=_BATCH, key=key).learn(
        range(batches * _BATCH), np.linspace(rate, 0, batches), np.full(batches, _TRACE_DECAY)
    )
    return Model(replay.game, architecture, model.weights())


def _test_games(replay: Replay, champion: Player, games: int) -> list[Trajectory]:
    """Games without random moves, which start from positions reached with some."""
    noisy = replay.watch(
        champion, champion, games // 8, replay.key("probe starts"), _varied(replay)
    )
    starts = np.concatenate([game.positions[:-1] for game in noisy])
    starts = np.random.default_rng(replay.key("probe order")).permutation(starts)
    return replay.watch(
        champion, champion, games, replay.key("probe test"), Variant(openings=starts)
    )


def _explained(model: Model, games: list[Trajectory], parts: Ints) -> Doubles:
    """For each part, the share of the results' variance that the model's values explain."""
    assert isinstance(model.architecture, Evaluator)
    positions = np.concatenate([game.positions[:-1] for game in games])
    # Player A is the first seat in every other game.
    results = np.concatenate(
        [np.full(len(game.rolls), game.points * (-1) ** row) for row, game in enumerate(games)]
    )
    values, viewpoint = model.predict(positions), model.architecture.encoding.viewpoint
    values *= 2 * positions[:, -1] - 1 if viewpoint == Viewpoint.WAITING else 1 - 2 * viewpoint
    if not model.architecture.result_points():
        values, results = np.tanh(values), np.sign(results)
    if not results.var():
        raise CannotTell("All the test games end alike, so there is nothing to fit.", "")
    errors = np.bincount(parts, np.square(results - values)) / np.bincount(parts)
    explained: Doubles = 1 - errors / results.var()
    return explained


def detect(replay: Replay) -> Reading:
    latest, own = replay.learnt_model(replay.steps[-1])
    larger, champion = _larger(replay, own), model_player(latest)
    if replay.has_trials:
        return Reading(
            None,
            "In a run this short, only a trial judges the size, once surer faults are ruled out.",
        )
    # Each probe plays the games and learns from them.
    games = replay.allowance.count(GAMES, _SHARE, 2 * replay.seconds_a_pair, 1)
    if games < _LEAST_GAMES:
        raise CannotTell("There was too little time to fit the probes.", "Give more --seconds.")
    tested = _test_games(replay, champion, min(_TEST_GAMES, games // 2))
    parts = np.repeat(np.arange(len(tested)) % _PARTS, [len(game.rolls) for game in tested])
    probes = [_probe(replay, shape, champion, games) for shape in (own, larger)]
    small, large = (_explained(probe, tested, parts) for probe in probes)
    scale = max(large.mean(), _LITTLE_EXPLAINED)
    low, high = mean_interval(((large - small) / scale).tolist()) or (-1.0, 1.0)
    value = float((large - small).mean() / scale)
    evidence = (
        f"Two new models learnt to predict the latest champion's results from the same {games:,} "
        f"games. In {len(tested):,} other games, one of its own size ({own.n_weights:,} weights) "
        f"explains {small.mean():.1%} of the variance of the results, and a larger one "
        f"({larger.n_weights:,}) {large.mean():.1%}. So the smaller misses "
        f"{share(value, (low, high))} of what the larger explains; over {THRESHOLD:.0%} is a fault."
    )
    details = {"own": float(small.mean()), "larger": float(large.mean()), "games": games}
    detected = above((low, high), THRESHOLD)
    if low > CLEAR:
        evidence += f" A gap of over {CLEAR:.0%} is clear enough without a match between the two."
    elif detected is not False:
        smaller, bigger = map(model_player, probes)
        played = replay.match(
            bigger, smaller, len(tested) // 3, replay.key("probes"), _varied(replay)
        )
        result = played.result()
        details["score"] = result.score
        evidence += (
            f" In play it scores {share(result.score, result.interval)} against the smaller, in "
            f"{result.games:,} games, and must get over {STRONGER:.0%}."
        )
        detected = both(detected, above(result.interval, STRONGER))
        if not detected and games < GAMES // 2:
            detected = None
            evidence += " But the larger may need more games than there was time for."
    return Reading(detected, evidence, value, (low, high), 0.0, THRESHOLD, details)
