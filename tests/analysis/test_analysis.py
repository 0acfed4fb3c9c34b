"""`analyse`: losses, luck, verdicts and the report."""

import pickle

import numpy as np
import pytest

import sparring
from sparring.analysis.scale import Scale, measure_scale
from sparring.analysis.verdict import assess
from sparring.players.player import WIN, Judgement
from sparring.records.single_game import game_positions, record_game
from sparring.statistics.losses import LossTally

WIPE_OUT = "d3c3b3d2e1d6d7e3f4"
MATCH = """ 1 point match
 Game 1
 <b>Ann : 0                        Bo : 0
  1) 31: 24/23 24/21               66: 24/18(2) 13/7(2)
  2) 42: 8/4 6/4                   21: 6/5 6/4
"""


@pytest.fixture
def match(tmp_path):
    (tmp_path / "match.mat").write_text(MATCH)
    return tmp_path / "match.mat"


def solve(game, position):
    """The points of the side to move, by plain minimax."""
    if (points := game.outcome(position)) is not None:
        return points
    return max(-solve(game, child) for child in game.children(position))


def test_losses_and_luck_are_those_that_moves_gives(backgammon, match, cli):
    answer = cli("analyse", "backgammon", match, "--player", "best@1", "--json").json
    (game,) = answer["games"]
    positions = game_positions(sparring.load_records(backgammon, match))
    for move, position in zip(game["moves"][1:], positions[1:], strict=False):
        text = backgammon.format_position(position)
        ranked = sparring.moves(backgammon, text, dice=move["dice"], player="best").moves
        values = {each.move: each.value for each in ranked}
        assert move["loss"] == pytest.approx(ranked[0].value - values[move["move"]], abs=1e-6)
        assert move["better"] == (ranked[0].move if move["loss"] else None)
        before = sparring.moves(backgammon, text, player="best").value
        assert move["luck"] == pytest.approx(ranked[0].value - before, abs=1e-5)
    first = game["moves"][0]
    assert (first["better"], first["verdict"]) == ("8/5 6/5", "blunder")
    ann, bo = answer["players"]
    assert (ann["name"], ann["moves"], bo["name"], answer["unit"]) == ("<b>Ann", 2, "Bo", "points")
    assert ann["mean_loss"] == pytest.approx(np.mean(game["losses"][::2]), abs=1e-6)
    assert ann["interval"][0] < ann["mean_loss"] < ann["interval"][1] and bo["luck"] > 0.1


def test_by_default_an_error_is_judged_again_at_two_plies(match):
    analysis = sparring.analyse("backgammon", match)
    move, losses = analysis.games[0].moves[0], []
    for player in ("best", "best@2"):
        values = {
            m.move: m.value for m in sparring.moves("backgammon", dice=31, player=player).moves
        }
        losses.append(values["8/5 6/5"] - values[move.move])
    assert move.loss == pytest.approx(np.mean(losses), abs=1e-5) != losses[0]
    assert "rechecked" in analysis.evaluator
    assert sparring.analyse("backgammon", match, player="best").games[0].moves[0] == move


def test_in_othello_endings_losses_equal_those_of_minimax(tmp_path):
    game, path = sparring.load_game("othello"), tmp_path / "games.jsonl"
    sparring.match(game, "random", "random", games=8, workers=1, save=path)
    records, lost = sparring.load_records(game, path), 0
    for index in range(len(records)):
        line = game_positions(records, index)
        line = line[[game.format_position(position).count("-") <= 6 for position in line]]
        analysis = sparring.analyse(game, record_game(game, line), player="best@6", workers=2)
        for move in analysis.games[0].moves:
            best, got = solve(game, line[move.number - 1]), -solve(game, line[move.number])
            assert (move.loss, move.exact) == (best - got, True)
            assert (move.verdict == "blunder") == (np.sign(best) != np.sign(got))
            lost += move.loss
        assert analysis.unit == "points"
    assert lost > 20


def test_solved_moves_stay_out_of_a_mean_in_other_units(tmp_path):
    (tmp_path / "game.txt").write_text(WIPE_OUT)
    sparring.match("othello", "random", "random", games=2, save=tmp_path / "games.jsonl")
    analysis = sparring.analyse("othello", tmp_path, player="heuristic@4", workers=1)
    frame, random = analysis.to_frame(), analysis.players[0]
    frame = frame[frame.player == random.name]
    is_apart = frame.exact & ~frame.forced
    assert random.solved_loss == frame.loss[is_apart].sum() > 0
    assert random.mean_loss == pytest.approx(frame.loss[~is_apart].mean(), abs=1e-5)
    assert {player.name for player in analysis.players} > {"Black", "White"}
    last = analysis.games[0].moves[7]
    assert (last.move, last.verdict, last.remark) == ("e3", "blunder", "loses by force")
    assert pickle.loads(pickle.dumps(analysis)).games[0].moves == analysis.games[0].moves


BOARD, DICE = Scale(1, 1 / 20, False, False), Scale(1, 1, True, True)


@pytest.mark.parametrize(
    ("scale", "values", "exact", "loss", "verdict", "remark"),
    [
        (BOARD, [WIN + 54, 0.9], [1, 0], 0, None, "passes over a proven win"),
        (BOARD, [WIN + 54, WIN + 2], [0, 0], 0, None, None),
        (BOARD, [WIN + 54, WIN + 2], [1, 1], 52, None, None),
        (BOARD, [WIN + 4, 0], [1, 1], 4, "blunder", "misses a win"),
        (BOARD, [WIN + 4, -0.5], [1, 0], 0.5, "blunder", "passes over a proven win"),
        (BOARD, [0.2, -WIN - 2], [0, 1], 1.2, "blunder", "loses by force"),
        (BOARD, [0.2, 0.1999], [0, 0], 0, None, None),
        (BOARD, [3, 2], [0, 0], 1, None, None),
        (BOARD, [0.25, 0], [0, 0], 0.25, "mistake", None),
        (DICE, [-WIN - 1, -WIN - 2], [1, 1], 1, "blunder", "gives away a gammon"),
        (DICE, [WIN + 2, 1.95], [1, 0], 0.05, "inaccuracy", "passes over a proven win"),
    ],
)
def test_verdicts(scale, values, exact, loss, verdict, remark):
    found = assess(Judgement(np.array(values), np.array(exact, bool)), 0, 1, scale)
    assert (found.loss, found.verdict, found.remark) == (pytest.approx(loss), verdict, remark)


def test_an_evaluator_s_units_are_found_from_its_estimates():
    othello = sparring.load_game("othello")
    discs, best = (
        measure_scale(othello, sparring.load_player(othello, p)) for p in ("discs", "best")
    )
    assert discs.in_points and not best.in_points and 0.5 < best.win < 2


@pytest.mark.parametrize(("games", "spread"), [(1, 0), (3, 0), (30, 0.5)])
def test_the_interval_covers_the_true_mean_loss(games, spread):
    # As in real matches: two moves in three lose nothing, and the rest have a long tail.
    random, covered, widths = np.random.default_rng(0), 0, []
    for _ in range(400):
        tally = LossTally()
        for form in random.lognormal(-(spread**2) / 2, spread, games):
            tally.add(form * random.gamma(0.7, 0.06, 25) * (random.random(25) < 1 / 3))
        low, high = tally.interval() or (0, np.inf)
        covered += low <= 0.014 <= high
        widths.append(high - low)
    assert covered / 400 >= 0.91 and np.median(widths) < 0.06 / games**0.5


def test_the_report_keeps_names_as_text_and_only_replaces_itself(match, tmp_path, cli):
    out, steps = tmp_path / "out", []
    analysis = sparring.analyse("backgammon", match, out=out, progress=lambda *s: steps.append(s))
    page = analysis.report.read_text()
    assert "&lt;b&gt;Ann" in page and "<b>Ann" not in page + analysis._repr_html_()
    assert "8/5 6/5 is better" in page and "data:image/svg+xml" in page
    assert steps[-1][0] == steps[-1][1]
    assert "blunder" in cli("analyse", "backgammon", match, "--out", out).out
    analysis.report.write_text("mine")
    assert "did not write it" in cli("analyse", "backgammon", match, "--out", out).refusal


def test_faulty_records_are_treated_as_records_treats_them(cli, tmp_path):
    (path := tmp_path / "games.txt").write_text("f5d6\nf5a1\nd3c3b3\n")
    outcome, counted = (
        cli("analyse", "othello", path, "--json"),
        cli("records", "othello", path, "--json"),
    )
    assert outcome.err == counted.err and "game 2, move 2" in outcome.err
    assert outcome.json["rejections"] == counted.json["rejections"]
    assert [game["number"] for game in outcome.json["games"]] == [1, 3]
    assert "game 2, move 2" in cli("analyse", "othello", path, "--strict", "--json").refusal
    assert "no values" in cli("analyse", "othello", path, "--player", "random").refusal
    path.write_text("f5a1\n")
    assert "every game was rejected" in cli("analyse", "othello", path).refusal


def test_a_game_with_no_evaluator_is_judged_by_playouts(request):
    game = sparring.load_game(request.config.rootpath / "examples/connect_four.py")
    line = [game.start()]
    for column in (3, 0, 3, 6, 3, 0, 3):
        line.append(game.children(line[-1])[column])
    analysis = sparring.analyse(game, record_game(game, line), workers=1)
    errors = {move.number: move for _, move in analysis.worst()}
    assert (errors[6].player, errors[6].better, errors[6].remark) == ("O", "4", "loses by force")
    # No search of a few plies can see that the edge is a poor answer to the centre.
    assert errors[2].remark is None and 1 not in errors
    assert analysis.conclusion.startswith("X won. X played better. mcts:")
    rough = sparring.analyse(game, record_game(game, line), player="mcts:7", workers=1)
    estimated = [move for move in rough.games[0].moves if not move.remark]
    assert max(move.loss for move in estimated) > 0.3 and not any(m.verdict for m in estimated)
