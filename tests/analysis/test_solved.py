"""Whatever is cheap to solve is judged exactly, whoever the judge."""

import re

import numpy as np
import pytest
from support.search_reference import Thicket, minimax

import sparring
from sparring.analysis.analyst import Analyst
from sparring.catalog.evaluators import default_evaluator
from sparring.games.encoding import Viewpoint
from sparring.records.single_game import game_positions, record_game
from sparring.search.prover import prover_for


def test_othello_losses_with_14_empty_squares_are_the_published_ones(shared):
    game = sparring.load_game("othello")
    analyst = Analyst(game, default_evaluator(game))
    lines = (shared / "othello/formats/fforum-1-19.obf").read_text().splitlines()
    lines = [line for line in lines if line[:64].count("-") == 14]
    assert len(lines) >= 5
    for line in lines:
        scores = {move.lower(): int(n) for move, n in re.findall(r"(\w\d):([-+]?\d+)", line)}
        position, best = game.parse_position(line[:66]), max(scores.values())
        names, children = game.named_moves(position)
        review = analyst.review(position, children)
        for index, name in enumerate(names):
            _, found = review.assess(index)
            assert (found.solved, found.loss) == (True, best - scores[name])
            assert found.verdict == ("blunder" if np.sign(best) != np.sign(scores[name]) else None)


def test_the_best_move_of_a_real_ending_is_no_blunder(shared):
    records = sparring.load_records("othello", shared / "othello/wthor/WTH_1981.wtb")
    game, line = records.game, game_positions(records, 79)
    moves = sparring.analyse(game, record_game(game, line), workers=1).games[0].moves
    (move,) = (move for move in moves if move.number == 51)
    assert (move.verdict, move.loss, move.exact) == (None, 0, True)


@pytest.mark.parametrize("player", [None, "mcts:5"])
def test_a_game_file_s_endings_are_judged_as_by_minimax(request, tmp_path, player):
    game = sparring.load_game(request.config.rootpath / "examples/connect_four.py")
    sparring.match(game, "mcts:200", "mcts:200", games=30, workers=1, save=tmp_path / "a.jsonl")
    records, after, checked = sparring.load_records(game, tmp_path), minimax(game), []
    for index in range(len(records)):
        # The last ten cells are filled at random, so that there are errors to find.
        line, generator = list(game_positions(records, index)[32:33]), np.random.default_rng(index)
        while line and len(children := game.children(line[-1])):
            line.append(generator.choice(children))
        if len(line) > 1:
            analysis = sparring.analyse(game, record_game(game, line), player=player, workers=1)
            for move, before, child in zip(analysis.games[0].moves, line, line[1:], strict=False):
                best = max(after(before, each) for each in game.children(before))
                assert (move.exact, move.loss) == (True, best - after(before, child))
                assert (move.verdict == "blunder") == (move.loss > 0)
                checked.append(move.loss)
    assert len(checked) > 30 and np.count_nonzero(checked) > 3


def test_a_judge_that_does_not_look_ahead_is_told_of_a_forced_loss():
    game, moves = sparring.load_game("othello"), "d3c3b3d2e1d6d7"
    position = game.parse_position(sparring.moves(game, moves).position)
    names, children = game.named_moves(position)
    review = Analyst(game, sparring.load_player(game, "heuristic")).review(position, children)
    _, found = review.assess(names.index("e3"))
    assert (found.verdict, found.remark) == ("blunder", "loses by force")


@pytest.mark.parametrize("dice", [False, True])
def test_what_is_called_exact_is_so_with_passes_extra_turns_and_dice(dice):
    game = Thicket(dice)
    after, solved, guesser = minimax(game), 0, game.guesser(Viewpoint.WAITING)
    for key in range(1, 60):
        position = game.parse_position(str(key))
        position[8] = 3  # three plies from the end
        if game.outcome(position) is None:
            children = game.children(position)
            found = prover_for(game).judge(position, children)
            assert found.exact.all()
            expected = [after(position, child) for child in children]
            assert [found.points(n) for n in range(len(children))] == pytest.approx(expected)
            review = Analyst(game, guesser).review(position, children)
            losses = [review.assess(n)[1].loss for n in range(len(children))]
            assert losses == pytest.approx(max(expected) - np.array(expected))
            solved += 1
    assert solved > 40


def test_a_last_roll_is_judged_exactly_by_a_rough_model():
    game = sparring.load_game("backgammon")
    # Checkers on the 6 and 3 points, against one on the 6 point.
    position = game.parse_position("XGID=---A--A------------a------:0:0:1:21:0:0:0:0:10")
    children, after = game.children(position, game.parse_roll("21")), minimax(game)
    review = Analyst(game, sparring.load_player(game, "pubeval")).review(position, children)
    values = np.array([after(position, child) for child in children])
    found = [review.assess(index)[1] for index in range(len(children))]
    assert all(each.solved for each in found) and np.ptp(values) > 0.01
    assert [each.loss for each in found] == pytest.approx(values.max() - values, abs=1e-5)
