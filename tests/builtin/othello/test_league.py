import numpy as np
import pytest

import sparring
from sparring.builtin.othello.model_formats.league import parse_league

# Two tuples of different lengths; the second reads a square twice.
TUPLES = [([[19, 27], [44, 36]], 2), ([[26, 28, 26]], 3)]
WEIGHTS = [np.random.default_rng(0).normal(size=3**n).round(4).tolist() for _, n in TUPLES]


def league_text():
    def braced(numbers):
        return "{ " + " ".join(map(str, numbers)) + " }\n"

    parts = (
        f"{{ {length} {len(placements)}\n{''.join(map(braced, placements))}{braced(weights)}}}\n"
        for (placements, length), weights in zip(TUPLES, WEIGHTS, strict=True)
    )
    return f"{{ {len(TUPLES)}\n{''.join(parts)}}}\n"


def value_for_black(squares):
    digits = squares.translate(str.maketrans("O-X", "012"))
    return sum(
        weights[int("".join(digits[square] for square in placement), 3)]
        for (placements, _), weights in zip(TUPLES, WEIGHTS, strict=True)
        for placement in placements
    )


@pytest.fixture
def file(tmp_path):
    (tmp_path / "small.player").write_text(league_text())
    return tmp_path / "small.player"


@pytest.mark.parametrize("opening", ["f5d6", "f5d6c3", "d3c5f6f5f4"])
@pytest.mark.parametrize("way", ["", ":inversion", ":Negation"])
def test_values_follow_the_format(file, opening, way):
    for move in sparring.moves("othello", opening, player=f"{file}{way}").moves:
        squares, next_side = move.position.split()
        if next_side == "O":
            expected = value_for_black(squares)
        elif way == ":Negation":
            expected = -value_for_black(squares)
        else:
            expected = value_for_black(squares.translate(str.maketrans("XO", "OX")))
        assert move.value == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("way", ["", ":negation"])
def test_it_searches(file, way):
    assert sparring.match("othello", f"{file}{way}@2", "random", games=2, workers=1).games == 2


def test_layout_does_not_matter(file):
    clean = sparring.load_model(file).weights_sha256
    bare = league_text().replace("{", "").replace("}", "").replace(" ", "\t")
    for text in ("\ufeffMy player\n\n" + bare.replace("\n", "\r\n"), bare.replace("\n", " ")):
        file.write_bytes(text.encode())
        assert sparring.load_model(file).weights_sha256 == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ends before the number of tuples"),
        ("1 1 1 64 0 0 0", "a square of tuple 1 must be at most 63"),
        ("1 1 1 0 0 0", "ends before the last of the 3 weights"),
        ("1 1 1 0 0 1,5 0", "not '1,5'"),
        ("1 1 1 0 0 nan 0", "not 'nan'"),
        ("1 1 1 0 0 1e99 0", "too large"),
        ("1 1 1 0 0 0 0 7", "'7' follows the last"),
        ("1 40 1", "length of tuple 1 must be at most 14"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(sparring.InputError, match=cause):
        parse_league(text, sparring.load_game("othello"))


def test_wrong_requests_are_refused(cli, file):
    assert "cannot play backgammon" in cli("match", "backgammon", file, "random").refusal
    assert "inversion or negation" in cli("match", "othello", f"{file}:minus", "random").refusal
    assert "cannot read none.player" in cli("match", "othello", "none.player", "random").refusal


@pytest.mark.parametrize(
    ("player", "score"),
    [
        ("SzubertJaskowskiKrawiec2013CTDL.player:negation", 0.677),
        ("Jaskowski2014All2.player", 0.958),
        ("RunnarsonLucas2014IPrefN.player", 0.613),
        ("JaskowskiSzubert2015CoCMAES-4+2x2.player", 0.740),
    ],
)
def test_published_players_have_their_league_scores(shared, player, score):
    path = f"{shared}/othello/league/{player}"
    result = sparring.match("othello", path, "heuristic", games=4000, epsilon=0.1, workers=1)
    # `score` is from an independent replay, whose heuristic did not see that a move ends the game.
    # That is worth up to 0.03 to ours, and 0.02 is three standard errors.
    assert score - 0.05 < result.score < score + 0.02
