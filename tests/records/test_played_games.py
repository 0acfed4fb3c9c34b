import dataclasses

import numpy as np
import pytest

import sparring
from sparring.arena.game_loop import Variant, make_loop
from sparring.games.rules import PASSED
from sparring.models.architecture import make_architecture
from sparring.records.agreement import measure_agreement
from sparring.records.played import play_records
from sparring.records.replay import replay

OTHELLO = sparring.load_game("othello")


def played(game, name, games, *, workers=1, **variant):
    player, loop = sparring.load_player(game, name), make_loop(game, Variant(**variant))
    return play_records(loop, player, player, games, key=1, workers=workers)


@pytest.mark.parametrize("name", ["othello", "backgammon"])
def test_records_replay_as_the_rules_play_them(name):
    game = sparring.load_game(name)
    records = played(game, "random", 6)
    plies, expected = zip(records.rolls.tolist(), records.choices.tolist(), strict=True), []
    for position, length, result in zip(
        records.starts, records.lengths, records.results, strict=True
    ):
        for _, (roll, choice) in zip(range(length), plies, strict=False):
            position = game.children(position, roll)[max(choice, 0)]
            expected += [position] * (choice != PASSED)
        assert game.outcome(position) * (-1 if position[-1] else 1) == result
    assert PASSED in records.choices
    np.testing.assert_array_equal(replay(records).positions, expected)


def test_the_games_do_not_depend_on_the_workers():
    one, three = (played(OTHELLO, "random", 40, workers=workers) for workers in (1, 3))
    np.testing.assert_array_equal(one.choices, three.choices)


def test_a_choice_that_the_rules_do_not_offer_is_refused():
    records = played(OTHELLO, "random", 3)
    choices = records.choices.copy()
    choices[records.lengths[0]] = 4
    with pytest.raises(sparring.InputError, match="game 2 of these records breaks the rules"):
        replay(dataclasses.replace(records, choices=choices))


def test_agreement_counts_the_choices_that_a_player_would_repeat():
    architecture = make_architecture("linear", OTHELLO, {})
    model = sparring.Model(OTHELLO, architecture, np.random.default_rng(0).normal(size=64))
    records, player = played(OTHELLO, model, 10, epsilon=0.3), sparring.load_player(OTHELLO, model)
    moves, same, counts = replay(records, after=False), [], []
    for position, choice in zip(moves.positions, moves.choices, strict=True):
        if len(children := OTHELLO.children(position)) > 1:
            same.append(player.values(position, children).argmax() == choice)
            counts.append(len(children))
    agreement = measure_agreement(player, records, key=0)
    assert (agreement.choices, agreement.matched) == (len(same), np.mean(same))
    assert agreement.by_chance == pytest.approx(np.mean(1 / np.array(counts)))
    assert 0.6 < agreement.matched < 0.9
