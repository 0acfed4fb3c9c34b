"""Work for another process, which has to import it by name."""

import sparring


def predict_and_play(model, player):
    result = sparring.match(player.game, player, "random", games=20, workers=2)
    return model.predict(model.game.start()[None]).tolist(), result.points_per_game
