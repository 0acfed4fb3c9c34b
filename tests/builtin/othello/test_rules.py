import itertools
import json
import random

import numpy as np
import pytest
from support.othello_play import PERFT, perft, random_game

import sparring
from sparring.arena.openings import every_opening
from sparring.builtin.othello.board import SYMMETRIES, flips, legal_moves, make_position
from sparring.kernel.compile import kernel
from sparring.kernel.types import Position
from sparring.kernel.vectors import word_at

BLACK_PASSES = "F5D6C5F4D3E3F2C6G5B5A5B4B3C4C3A6A7A3F3E6C7B6D7D8B8E7F7E8C8A8A4F8A2B7"
WHITE_PASSES = (
    "f5d6c3d3c4f4f6f3e3b4c5c6e6e2e7d2f1d7a3a4b3g6a5a2a1f2g5f7b2c2b5e1b1g1c1h4g3b6d1h2h1g2h3"
)
DRAWN = (
    "D3C5F6F5F4C3C4D2E2B4D1F3B5E3F2F1A4D6E6E7F7B6E8C6B3A5D7A3E1A6G1A2C2C7B8D8C8G8G6H6G5H5G4H4"
    "H3G7H8F8H7A8A7B7A1B2G3G2H2H1C1B1"
)
AFTER_F5D6 = "-" * 27 + "OX------OXX-----O" + "-" * 20 + " X"


@pytest.fixture(scope="module")
def othello():
    return sparring.load_game("othello")


@pytest.fixture(scope="module")
def positions(othello):
    return np.array([position for seed in range(6) for position in random_game(othello, seed)])


def grid(othello, position):
    """+1 for the discs of the side that has just moved, and -1 for the others."""
    marks, mover = othello.format_position(position).split()
    return np.array([0 if m == "-" else -1 if m == mover else 1 for m in marks]).reshape(8, 8)


def test_perft_to_eleven_plies(othello):
    assert tuple(perft(othello, depth) for depth in range(1, 12)) == PERFT


def test_ten_thousand_random_games_agree_with_openspiel(othello):
    oracle = pytest.importorskip("pyspiel").load_game("othello")
    generator, rules = random.Random(1), othello.rules
    children, points = np.empty((rules.max_moves, 24), np.int8), np.empty(1, np.float32)
    words = children.view(np.uint64)
    for _ in range(10_000):
        state, current, taken = oracle.new_initial_state(), othello.start()[None], 0x1818 << 24
        position = current[0]
        while not rules.outcomes(current, points):
            boards = words[: rules.moves(position, 0, children)].tolist()
            squares = [(own + other - taken).bit_length() - 1 for own, other, _ in boards] or [64]
            assert (squares, position[-1]) == (state.legal_actions(), state.current_player())
            choice = generator.randrange(len(squares))
            state.apply_action(squares[choice])
            position[:], taken = children[choice], taken | (1 << squares[choice]) % 2**64
        assert state.is_terminal()
        assert state.returns()[position[-1]] == np.sign(points[0])
        discs = np.reshape(state.observation_tensor(int(position[-1])), (3, 64))[1:]
        assert np.array_equal(
            discs.flat, np.unpackbits(position[:16].view("u1"), bitorder="little")
        )


@kernel
def _flips_if_legal(position: Position, square: int) -> int:
    own, other = word_at(position, 0), word_at(position, 1)
    is_legal = legal_moves(own, other) >> np.uint64(square) & np.uint64(1)
    return np.int64(flips(own, other, square) * is_legal)


def slow_flips(board, square):
    turned = 0
    for down, across in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
        row, column, run = square // 8 + down, square % 8 + across, 0
        while 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column]:
            if board[8 * row + column] == 1:
                turned |= run
                break
            run |= 1 << 8 * row + column
            row, column = row + down, column + across
    return turned


@pytest.mark.bounds
def test_flips_and_the_end_of_the_game_on_boards_that_play_cannot_reach(othello):
    generator = np.random.default_rng(0)
    for _ in range(400):
        board = generator.choice(3, 64, p=generator.dirichlet([0.7, 0.7, 0.7])).tolist()
        own, other = (sum(1 << n for n in range(64) if board[n] == side) for side in (1, 2))
        position, empty = make_position(own, other, 1), [n for n in range(64) if not board[n]]
        expected = [slow_flips(board, square) for square in empty]
        assert [_flips_if_legal(position, square) % 2**64 for square in empty] == expected
        swapped = [-disc % 3 for disc in board]
        goes_on = any(expected) or any(slow_flips(swapped, square) for square in empty)
        assert (othello.outcome(position) is None) == goes_on
        assert len(othello.children(position)) == max(np.count_nonzero(expected), goes_on)


def test_a_wipe_out_gives_the_empty_squares_to_the_winner():
    result = sparring.moves("othello", "d3c3b3d2e1d6d7e3f4")
    assert (result.finished, result.moves, result.points) == (True, (), -64)
    assert (result.position[:64].count("X"), result.position[-1]) == (13, "O")


@pytest.mark.parametrize(
    ("transcript", "passer", "replies"), [(BLACK_PASSES, "X", 13), (WHITE_PASSES, "O", 12)]
)
def test_a_side_with_no_move_passes(transcript, passer, replies):
    result = sparring.moves("othello", transcript)
    assert ([move.move for move in result.moves], result.position[-1]) == (["pass"], passer)
    after = sparring.moves("othello", result.moves[0].position)
    assert len(after.moves) == replies
    reply = after.moves[0]
    for written in ("", " pass ", "PA", "--"):
        assert (
            sparring.moves("othello", transcript + written + reply.move).position == reply.position
        )
    assert sparring.moves("othello", transcript + " pass") == after


def test_a_full_board_can_be_a_draw():
    result = sparring.moves("othello", DRAWN)
    assert (result.finished, result.points, result.position[:64].count("X")) == (True, 0, 32)


def test_the_244_openings_are_236_positions_and_60_up_to_symmetry(othello):
    openings = every_opening(othello, 4)
    images = othello.symmetric_positions(openings).swapaxes(0, 1)
    classes = {min(image.tobytes() for image in opening) for opening in images}
    assert (len(openings), len(np.unique(openings, axis=0)), len(classes)) == (244, 236, 60)


def test_symmetries_permute_the_squares_and_commute_with_moves(othello, positions):
    assert len(np.unique(SYMMETRIES, axis=0)) == 8
    for position in positions[5::40]:
        images = othello.symmetric_positions(position[None])[:, 0]
        children = othello.symmetric_positions(othello.children(position))
        assert np.array_equal(images[0], position)
        for image, squares, expected in zip(images, SYMMETRIES, children, strict=True):
            assert np.array_equal(grid(othello, image).flat, grid(othello, position).flat[squares])
            assert sorted(othello.children(image).tolist()) == sorted(expected.tolist())


def test_a_game_has_only_the_identity_unless_it_says_more(backgammon):
    start = backgammon.start()[None]
    assert np.array_equal(backgammon.symmetric_positions(start), [start])


@pytest.mark.parametrize(
    "text",
    [
        "f5d6",
        " F5 D6\r\n",
        "1. f5 d6",
        "1.f5 2.d6",
        "1 f5 2 d6",
        "f5, d6",
        "F5-D6",
        AFTER_F5D6,
        AFTER_F5D6.lower().replace("-", "."),
        AFTER_F5D6.replace(" ", ""),
        AFTER_F5D6.replace(" X", " Black"),
        AFTER_F5D6 + "; C3:+0; C5:+0;",
        "\n".join(AFTER_F5D6[row : row + 8] for row in range(0, 66, 8)),
    ],
)
def test_ways_of_writing_one_position(othello, text):
    assert othello.format_position(othello.parse_position(text)) == AFTER_F5D6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f5f5", "move 2, f5, is illegal: White can play f4, d6, f6"),
        ("f5 pass", "move 2, pass, is illegal"),
        ("f5z9", "'z9' at move 2"),
        ("f55", "'5' at move 2"),
        ("f5d", "'d' at move 2"),
        ("d3c3b3d2e1d6d7e3f4a1", "after the end"),
        ("1.", "not an Othello position"),
        (AFTER_F5D6[1:].replace(" X", " B"), "63 squares"),
        (AFTER_F5D6[1:], "63 squares"),
        ("-" + AFTER_F5D6, "65 squares"),
        (AFTER_F5D6[:64], "side to move"),
        (AFTER_F5D6.replace("OXX", "0XX"), "'0'"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(cli, text, cause):
    assert cause in cli("moves", "othello", text).refusal


def test_a_square_cannot_hold_two_discs(othello):
    with pytest.raises(sparring.InputError, match="both sides"):
        othello.children(make_position(3, 6, 0))


@pytest.mark.parametrize("first", ["--", "-X", "-O", "X-"])
def test_output_pastes_back_as_input(cli, first):
    text = first + AFTER_F5D6[2:]
    answer = cli("moves", "othello", text, "--json").json
    assert answer["position"] == text
    assert cli("moves", "othello", "--json", *text.split()).json == answer
    boards = [move["position"] for move in answer["moves"]]
    lines = cli("moves", "othello", "-", "--json", stdin="\r\n".join(boards).encode()).out
    assert [json.loads(line)["position"] for line in lines.splitlines()] == boards


@pytest.mark.bounds
def test_raw_and_absolute_inputs(othello, positions):
    by_turn = np.array([grid(othello, position).ravel() for position in positions])
    white_is_waiting = np.where(positions[:, -1:] == 0, 1, -1)
    assert np.array_equal(othello.encoding().inputs(positions), by_turn)
    assert np.array_equal(
        othello.encoding("absolute").inputs(positions), by_turn * white_is_waiting
    )


def slow_features(board):
    """For the side with the discs +1."""

    def beside(squares):
        padded = np.pad(squares, 1)
        return np.any([padded[r : r + 8, c : c + 8] for r in range(3) for c in range(3)], axis=0)

    flat = (board.ravel() % 3).tolist()
    legal = [square for square in range(64) if not flat[square] and slow_flips(flat, square)]
    joined, corners, x_squares, c_squares = set(), 0, 0, 0
    for turns in range(4):
        view, names = np.rot90(board == 1, turns), np.rot90(np.arange(64).reshape(8, 8), turns)
        joined |= {*names[0, np.cumprod(view[0]) > 0], *names[np.cumprod(view[:, 0]) > 0, 0]}
        corners += view[0, 0]
        if np.rot90(board, turns)[0, 0] == 0:
            x_squares += view[1, 1]
            c_squares += int(view[0, 1]) + int(view[1, 0])
    return [
        *(len(legal) / 10, np.sqrt(len(legal) / 10)),
        ((board == 0) & beside(board == -1)).sum() / 16,
        ((board == 1) & beside(board == 0)).sum() / 16,
        len(joined) / 8,
        *np.array([corners, len({0, 7, 56, 63} & set(legal)), x_squares, c_squares]) / 2,
    ]


@pytest.mark.bounds
def test_features_count_what_they_say(othello, positions):
    inputs = othello.encoding("features").inputs(positions)
    for position, row in zip(positions, inputs, strict=True):
        board = grid(othello, position)
        empty = (board == 0).sum()
        counts = [*slow_features(board), *slow_features(-board), empty / 32 - 1, empty % 2 - 0.5]
        np.testing.assert_allclose(row, [*board.flat, *counts], atol=1e-6)


@pytest.mark.bounds
def test_the_built_in_players_weigh_discs_and_keep_ties_exact(othello, positions):
    half = [[100, -25, 10, 5], [-25, -25, 1, 1], [10, 1, 5, 2], [5, 1, 2, 1]]
    table = np.array([row + row[::-1] for row in half + half[::-1]])
    for name, weights, unit in (("discs", 1, 1), ("heuristic", table, 100)):
        player = sparring.load_player(othello, name)
        for position in positions[:50]:
            children = othello.children(position)
            sums = np.array([(grid(othello, child) * weights).sum() for child in children])
            assert player.values(position, children).tolist() == np.float32(sums / unit).tolist()


def test_random_gets_its_published_league_score():
    result = sparring.match("othello", "random", "heuristic", games=10_000, epsilon=0.1, workers=1)
    # 19.3% over 10,000 games; two such figures differ by 0.55 points in standard error.
    assert result.score == pytest.approx(0.193, abs=0.017)
