"""Whether the probes played well enough for their games to say anything about the game.

Players that have learnt nothing shuffle into draws, or always lose from one seat. So before a game
is blamed for that, TD learns it too. The TD player, if it beats the probes, or else the probes are
then tested against random play and MCTS.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sparring.arena.game_loop import Variant, make_loop, match_loop, with_noise
from sparring.arena.match import MatchResult, Pairs, join_pairs, play_pairs
from sparring.arena.survey import survey
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.learn.automatic.recipe import first_recipes
from sparring.learn.first_model import new_architecture
from sparring.learn.learner import Task
from sparring.learn.loop import StoppingRule, train_until
from sparring.learn.methods.td import TD
from sparring.models.model import Model
from sparring.players import random
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.search.player import PlayoutPlayer
from sparring.statistics.intervals import difference_interval, score_interval
from sparring.wording import share

TD_GAMES = 10_000
_TRAINED = f"a player from {TD_GAMES:,} games of TD learning"
_PAIRS, _RANDOM_PAIRS, _PLAYOUTS = 50, 200, 16
_NO_ROOM = 0.9
"""A seat in which random play has at least this score leaves too little to learn."""


class Opinion(NamedTuple):
    better: Player | None
    """A player that clearly beats the probes, if one was found."""
    nobody_learned: bool
    """Whether that player, or else the probes, lose to a little search or cannot play one seat."""
    evidence: str


def _learn_by_td(game: Game, variant: Variant, seed: int, workers: int) -> Player:
    """A player trained by TD, with the first of automatic training's recipes."""
    recipe = first_recipes(game, survey(game))[0]
    given = TD.settings_class.checked(recipe.settings(TD_GAMES))
    architecture = new_architecture(game, given)
    settings = given.spelt_out(game, architecture)
    loop = make_loop(game, replace(variant, epsilon=max(variant.epsilon, recipe.epsilon)))
    learner = TD(Task(game, loop, architecture, seed, workers, opponent=None), settings)
    state = learner.start()
    for _ in train_until(learner, state, 0, StoppingRule(step=TD_GAMES)):
        pass
    return model_player(Model(game, architecture, learner.champion(state)), "the TD player")


def _in_words(name: str, result: MatchResult, other: str) -> str:
    score = share(result.score, result.interval)
    return f"{name} scores {score} against {other} in {result.games} games"


def _has_unlearnt_seat(own: Pairs, by_chance: Pairs) -> bool:
    """Whether in some seat a player does no better against random play than random play does."""
    for seat in range(2):
        scores, usual = own.scores[:, seat], by_chance.scores[:, seat]
        had_choices = (own.fingerprints[:, seat] != by_chance.fingerprints[:, seat]).any()
        gain, _ = difference_interval(
            scores.mean(), score_interval(scores), usual.mean(), score_interval(usual)
        )
        if had_choices and usual.mean() < _NO_ROOM and gain <= 0:
            return True
    return False


def second_opinion(
    game: Game, variant: Variant, probes: Sequence[Player], seed: int, workers: int
) -> Opinion:
    loop, key = match_loop(game, with_noise(game, variant)), stream_key(seed, "second opinion")

    def meet(team: Sequence[Player], other: Player, pairs: int) -> Pairs:
        parts = [
            range(pairs * n // len(team), pairs * (n + 1) // len(team)) for n in range(len(team))
        ]
        return join_pairs(
            [
                play_pairs(loop, player.agent, other.agent, part, key=key, workers=workers)
                for player, part in zip(team, parts, strict=True)
            ]
        )

    trained, chance = _learn_by_td(game, variant, key, workers), random.create(game)
    against_trained = meet(probes, trained, _PAIRS).result()
    better = trained if against_trained.interval[1] < 0.5 else None
    team, who = ([better], f"even {_TRAINED}") if better else (probes, "a probe")
    by_chance = meet([chance], chance, _RANDOM_PAIRS)
    unlearnt = [_has_unlearnt_seat(meet([each], chance, _RANDOM_PAIRS), by_chance) for each in team]
    if 2 * sum(unlearnt) > len(team):
        return Opinion(better, True, f"in one seat or both, {who} does no better than random play")
    search = PlayoutPlayer(game, _PLAYOUTS)
    if (against_search := meet(team, search, _PAIRS).result()).interval[1] < 0.5:
        return Opinion(better, True, _in_words(who, against_search, search.name))
    return Opinion(better, False, _in_words("a probe", against_trained, _TRAINED))
