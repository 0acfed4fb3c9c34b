"""`uci:COMMAND`, `gtp:COMMAND` and `--engine-option` in game files."""

import json
from pathlib import Path

import pytest
from support.engines import installed, scripted

import sparring

EXAMPLES = Path(__file__).parents[2] / "examples"
CHESS, GO = str(EXAMPLES / "minichess.py"), f"{EXAMPLES / 'go.py'}:size=5"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def after(game, *names):
    position = None
    for name in names:
        position = next(m.position for m in sparring.moves(game, position).moves if m.move == name)
    return position


def test_a_uci_engine_is_told_its_options_and_the_files_own_moves(cli, log):
    engine = scripted("uci", log, "bestmove a4b3 ponder c2b3") + "@2000n"
    options = "--engine-option", "uci_variant=GARDNER", "--engine-option", "Move Overhead = 5"
    listed = cli("moves", CHESS, after(CHESS, "b2b3"), "--player", engine, "--json", *options)
    assert json.loads(listed.out)["moves"][0]["move"] == "a4b3"
    told = [line for line in log.read_text().splitlines() if line not in ("d", "isready")]
    assert told == [
        "uci",
        "setoption name UCI_Variant value gardner",
        "setoption name Move Overhead value 5",
        "ucinewgame",
        "position startpos",
        "position startpos moves b2b3",
        "go nodes 2000",
        "quit",
    ]


def test_a_gtp_engine_is_told_the_size_its_options_and_the_files_own_moves(log):
    engine = sparring.load_player(GO, scripted("gtp", log, "= PASS"), engine_options={"komi": 8.5})
    assert sparring.moves(GO, after(GO, "C3"), player=engine).moves[0].move == "pass"
    told = [line for line in log.read_text().splitlines() if not line.startswith("known_")]
    assert told[:5] == ["boardsize 5", "komi 8.5", "clear_board", "play black C3", "genmove white"]


@pytest.mark.parametrize(
    ("game", "protocol", "answer", "names"),
    [(CHESS, "uci", "bestmove e2e4", ("'e2e4'", "e2e3")), (GO, "gtp", "= Q16", ("'Q16'", "E1"))],
)
def test_a_move_that_the_file_lacks_is_reported(cli, log, game, protocol, answer, names):
    outcome = cli("moves", game, "--player", scripted(protocol, log, answer))
    assert outcome.status == 1 and f"Position: {sparring.moves(game).position}" in outcome.err
    assert all(name in outcome.err for name in names)


@pytest.mark.parametrize(
    ("game", "protocol", "first", "second"),
    [(CHESS, "uci", "a2a3", "e4e3"), (GO, "gtp", "A1", "B2")],
)
def test_a_refused_move_is_reported_where_it_was_played(cli, log, game, protocol, first, second):
    engine = scripted(protocol, log, f"refuse {second}")
    outcome = cli("moves", game, after(game, first, second), "--player", engine)
    assert outcome.status == 1 and f"refused the move '{second}', which " in outcome.err
    assert f"Position: {after(game, first)}" in outcome.err


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("UCI_Varient=gardner", "did you mean 'UCI_Variant'"),
        ("UCI_Variant=gardener", "did you mean 'gardner'"),
        ("Move Overhead=9999", "a whole number from 0 to 5000"),
        ("Hash", "NAME=VALUE"),
        ("Hash=1\nquit", "on one line"),
    ],
)
def test_a_bad_option_is_refused(cli, log, option, cause):
    words = "match", CHESS, scripted("uci", log), "random", "--workers", 1
    assert cause in cli(*words, "--engine-option", option).refusal


def test_an_option_goes_to_the_engine_that_has_it(cli, tmp_path):
    first, second = (scripted(name, tmp_path / name, "bestmove a2a3") for name in ("ugi", "uci"))
    cli("match", CHESS, first, second, "--engine-option", "UCI_Variant=gardner", "--workers", 1)
    assert "setoption" not in (tmp_path / "ugi").read_text()
    assert "UCI_Variant value gardner" in (tmp_path / "uci").read_text()
    words = "match", CHESS, first, second, "--engine-option", "Colour=red"
    assert "none of the engines has the option 'Colour'" in cli(*words).refusal
    assert "are for a player named uci:" in cli("moves", CHESS, "--engine-option", "A=1").refusal


def test_fairy_stockfish_plays_the_minichess_example():
    installed("fairy-stockfish")
    options = {"games": 10, "random_plies": 2, "epsilon": 0.1, "workers": 1}
    engine, variant = "uci:fairy-stockfish@300n", {"UCI_Variant": "gardner"}
    assert sparring.match(CHESS, engine, "random", engine_options=variant, **options).wins >= 8
    with pytest.raises(sparring.PlayerError, match="UCI_Variant"):
        sparring.match(CHESS, engine, "random", **options)


def test_gnu_go_plays_the_go_example():
    installed("gnugo")
    engine = "gtp:gnugo --mode gtp --level 0 --capture-all-dead --never-resign --seed 1"
    result = sparring.match(GO, engine, "random", games=4, workers=1, engine_options=["komi=8.5"])
    assert result.wins >= 3
