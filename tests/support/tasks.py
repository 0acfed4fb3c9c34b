"""Tasks for testing learners without a run folder."""

import sparring
from sparring.arena.game_loop import make_loop
from sparring.models.architecture import make_architecture


def make_task(game, model="genome", *, seed=0, workers=1, opponent=None, variant=None):
    game = sparring.load_game(game)
    return sparring.Task(
        game=game,
        loop=make_loop(game, variant),
        architecture=make_architecture(model, game, {}),
        seed=seed,
        workers=workers,
        opponent=opponent and sparring.load_player(game, opponent),
    )
