import dataclasses
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import fake_engine
from support.engines import installed
from support.othello_play import random_game

import sparring
from sparring.builtin.othello.routes import line_to
from sparring.io.command_lines import join_command
from sparring.kernel.cache import cache_folder
from sparring.outside.engines import process
from sparring.outside.engines.player import engines_running

IS_WINDOWS = sys.platform == "win32"
QUITS = join_command([sys.executable, "-S", "-c", "pass"])
BLACK_PASSES = "F5D6C5F4D3E3F2C6G5B5A5B4B3C4C3A6A7A3F3E6C7B6D7D8B8E7F7E8C8A8A4F8A2B7"


def soon(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@dataclasses.dataclass
class Fake:
    lock: Path

    def name(self, fault="none", game=0):
        words = (sys.executable, "-I", "-S", fake_engine.__file__, self.lock, fault, game)
        return "gtp:" + join_command(map(str, words))

    def has_gone(self):
        """Whether every process that it started has ended."""
        try:
            if IS_WINDOWS:
                self.lock.rename(self.lock.with_suffix(".free")).rename(self.lock)
            else:
                import fcntl

                with self.lock.open("a") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True


@pytest.fixture
def fake(tmp_path):
    (lock := tmp_path / "a lock").touch()
    yield (engine := Fake(lock))
    assert soon(engine.has_gone)


@pytest.fixture(scope="module")
def othello():
    return sparring.load_game("othello")


@pytest.mark.bounds
def test_a_game_is_found_that_leads_to_a_position(othello):
    for seed in range(8):
        game = np.array(random_game(othello, seed))
        for goal, known in ((game[14], []), (game[-1], [game[:-9]]), (game[30], [game])):
            line = line_to(goal, *known)
            assert np.array_equal(line[[0, -1]], [othello.start(), goal])
            for before, after in itertools.pairwise(line):
                assert after.tolist() in othello.children(before).tolist()


def test_no_game_leads_to_the_start_with_white_to_move(othello):
    text = othello.format_position(othello.start())
    assert line_to(othello.parse_position(text[:-1] + "O")) is None


def test_an_engine_follows_openings_passes_and_random_moves(fake):
    options = {"games": 24, "openings": 3, "random_plies": 6, "epsilon": 0.2}
    one, three = (
        sparring.match("othello", fake.name(), "random", workers=workers, **options)
        for workers in (1, 3)
    )
    assert one == dataclasses.replace(three, cpu_seconds=one.cpu_seconds)
    assert fake.has_gone()
    assert fake.lock.read_text().startswith("quit\n")


def test_an_engine_can_meet_itself(fake):
    player = sparring.load_player("othello", fake.name())
    result = sparring.match("othello", player, player, games=4, workers=1)
    assert (result.score, result.distinct_games) == (0.5, 1)


def test_moves_puts_an_engines_choice_first_however_long_the_transcript(fake, cli):
    lines = f"{BLACK_PASSES}\n{BLACK_PASSES} pass\nf5\n".encode()
    answers = cli("moves", "othello", "-", "--player", fake.name(), "--json", stdin=lines).out
    firsts = [json.loads(line)["moves"][0]["move"] for line in answers.splitlines()]
    assert firsts == ["pass", "a1", "f4"]
    assert fake.lock.read_text() == "quit\n"


def test_a_board_that_no_game_leads_to_is_named(fake, cli):
    board = "XO" + "-" * 8 + "O" + "-" * 7 + "XO" + "-" * 44 + " X"
    outcome = cli("moves", "othello", board, "--player", fake.name())
    assert outcome.status == 1
    assert "cannot be shown this position" in outcome.err and board in outcome.err


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("dies", "exited with status 1 before it answered 'genmove black'"),
        ("dies", "\n  out of hash table\n"),
        ("crashes", "exited with status 9" if IS_WINDOWS else "died of signal 9"),
        ("deserts", "exited with status 3"),
        ("hangs", "no answer to 'genmove black' within 3 s"),
        ("babbles", "no answer to 'genmove black' within 3 s"),
        ("floods", "an endless line"),
        ("cheats", "illegal move 'D4': the moves are d3, c4, f5, e6"),
        ("passes", "illegal move 'pass'"),
        ("resigns", "resigned"),
        ("refuses", "refused 'genmove black': 'too hard'"),
    ],
)
def test_a_failure_shows_the_position_and_keeps_the_games(fake, cli, othello, fault, cause):
    timeout = 3 if "no answer" in cause else 30
    options = ("--workers", 1, "--json", "--engine-timeout", timeout)
    outcome = cli("match", "othello", fake.name(fault, 5), "random", *options)
    assert outcome.status == 1
    assert cause in outcome.err
    assert f"Position: {othello.format_position(othello.start())}" in outcome.err
    kept = json.loads(outcome.out)
    whole = sparring.match("othello", fake.name(), "random", games=4, workers=1)
    assert (kept["games"], kept["points_per_game"]) == (4, whole.points_per_game)
    assert cause in kept["error"]


def test_a_failure_ends_the_other_workers_and_the_player_can_start_afresh(fake):
    player = sparring.load_player("othello", fake.name("dies", 4))
    with pytest.raises(sparring.PlayerError) as failure:
        sparring.match("othello", "random", player, workers=3)
    assert 2 <= failure.value.result.games <= 6
    assert fake.has_gone()
    assert sparring.match("othello", "random", player, games=2, workers=1).games == 2


def test_a_failure_still_saves_the_games(fake, cli, tmp_path):
    cut, whole = tmp_path / "cut.txt", tmp_path / "whole.txt"
    outcome = cli("match", "othello", fake.name("dies", 5), "random", "--workers", 1, "--save", cut)
    sparring.match("othello", fake.name(), "random", games=4, workers=1, save=whole)
    assert (outcome.status, cut.read_text()) == (1, whole.read_text())


def test_a_failure_in_the_first_pair_leaves_no_result(fake, cli):
    outcome = cli("match", "othello", fake.name("dies", 2), "random", "--workers", 1, "--json")
    assert (outcome.status, outcome.out) == (1, "")


def test_an_sprt_and_a_tournament_keep_their_games_too(fake, cli):
    name = fake.name("dies", 8)
    outcome = cli("match", "othello", name, "random", "--sprt", 0, 5, "--workers", 1)
    assert (outcome.status, "6 games:" in outcome.out) == (1, True)
    command = ("tournament", "othello", "discs", "random", name, "--games", 10, "--workers", 1)
    kept = json.loads(cli(*command, "--json").out)
    assert [(m["a"], m["b"], m["result"]["games"]) for m in kept["matches"]] == [
        (0, 1, 10),
        (0, 2, 6),
    ]
    assert cli(*command).out.splitlines()[2].split()[:3] == ["discs", "random", "10"]


@pytest.mark.parametrize(
    ("stop", "workers", "status"),
    [(signal.SIGTERM, 1, 1)] if IS_WINDOWS else [(signal.SIGINT, 2, 130), (signal.SIGKILL, 1, -9)],
)
def test_a_stuck_engine_and_its_child_end_with_sparring(fake, stop, workers, status):
    words = ("match", "othello", fake.name("hangs", 1), "random", "--workers", str(workers))
    # A test run that was started in the background would pass on its deafness to Ctrl-C.
    script = "import signal as s; s.signal(2, s.default_int_handler); import sparring.__main__"
    with subprocess.Popen([sys.executable, "-c", script, *words]) as command:
        try:
            assert soon(lambda: "stuck" in fake.lock.read_text(), seconds=120)
            assert not fake.has_gone()
            command.send_signal(stop)
            assert command.wait(20) == status
        finally:
            command.kill()


def test_a_programs_path_may_have_spaces_and_no_quotes(cli, tmp_path):
    program = tmp_path / f"my best engine{'.bat' * IS_WINDOWS}"
    program.write_text("@exit %1\n" if IS_WINDOWS else '#!/bin/sh\nexit "$1"\n')
    program.chmod(0o755)
    assert "exited with status 7" in cli("match", "othello", f"gtp:{program} 7", "random").err


def test_no_shell_reads_the_command(cli, tmp_path):
    outcome = cli("match", "othello", f"gtp:true; touch {tmp_path}/a", "random")
    assert "'true;' is not found" in outcome.refusal
    outcome = cli("match", "othello", f"gtp:{QUITS} $(touch {tmp_path}/a) > {tmp_path}/b", "random")
    assert "exited with status 0" in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("game", "words", "cause"),
    [
        ("othello", ["gtp:no-such-engine -l 1"], "'no-such-engine' is not found"),
        ("othello", ["gtp: "], "needs a command"),
        *[("othello", ["gtp:true 'a"], "No closing quotation")] * (not IS_WINDOWS),
        ("othello", ["gnubg"], "plays backgammon, not othello"),
        ("backgammon", ["gtp:true"], "GTP has no dice"),
        ("backgammon", ["gnubg@x"], "a depth from 1"),
        ("backgammon", ["gnugb"], "did you mean 'gnubg'"),
        ("othello", ["gtp:true", "--engine-timeout", "nan"], "timeout must be above 0"),
    ],
)
def test_a_bad_engine_is_refused(cli, game, words, cause):
    assert cause in cli("match", game, "random", *words).refusal


def test_a_missing_gnubg_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(process.shutil, "which", lambda *arguments, **options: None)
    assert "apt install gnubg" in cli("match", "backgammon", "gnubg", "pubeval").refusal


FAKE_GNUBG = """\
import socket, sys
port = next(line for line in sys.stdin if line.startswith("external 127.0.0.1:")).split(":")[1]
server = socket.create_server(("127.0.0.1", int(port)))
print("Waiting for a connection", flush=True)
connection = server.accept()[0]
connection.recv(999)
connection.sendall({reply!r})
"""


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"24/1 \n\0", "illegal move '24/1'"),
        (b"99/98\n", "illegal move '99/98'"),
        (b"beaver\n", "illegal move 'beaver'"),
        (b"", "exited with status 0 before it answered the request for a move"),
    ],
)
def test_a_faulty_gnubg(tmp_path, monkeypatch, reply, cause):
    program = tmp_path / "gnubg"
    program.write_text(f"#!{sys.executable} -S\n" + FAKE_GNUBG.format(reply=reply))
    if IS_WINDOWS:
        (tmp_path / "gnubg.bat").write_text(
            "@" + join_command([sys.executable, "-S", str(program)])
        )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(sparring.PlayerError, match=r"Position: 4HPwATDgc/ABMA, dice \d\d") as error:
        sparring.match("backgammon", "gnubg", "pubeval", workers=1)
    assert cause in str(error.value)


def test_gnubg_wins_about_71_percent_against_pubeval():
    installed("gnubg")
    result = sparring.match("backgammon", "gnubg", "pubeval", games=400, workers=2)
    # The standard error is 2.3 points.
    assert result.score == pytest.approx(0.71, abs=0.07)


def test_gnubg_leaves_nothing_in_the_users_home_or_among_temporary_files(tmp_path, monkeypatch):
    installed("gnubg")
    (history := tmp_path / ".history").write_text("a shell's history\n")
    monkeypatch.setenv("SPARRING_CACHE", str(cache_folder()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    sparring.match("backgammon", "gnubg", "gnubg", games=4, workers=2)
    assert list(tmp_path.iterdir()) == [history]
    assert history.read_text() == "a shell's history\n"


def test_gnubg_plays_the_move_that_it_values_most_at_each_depth(backgammon, cli):
    installed("gnubg")
    positions, generator = [backgammon.start()], np.random.default_rng(0)
    while len(children := backgammon.children(positions[-1], generator.integers(15))):
        positions.append(generator.choice(children))
    opening_values = set()
    for name in ("gnubg", "gnubg@2"):
        with engines_running(player := sparring.load_player(backgammon, name)):
            best = sparring.moves(backgammon, dice="31", player=player).moves[0]
            assert best.move == "8/5 6/5" and 0.1 < best.value < 0.25
            opening_values.add(best.value)
            for position in positions[1:-1:5]:
                roll = generator.integers(21)
                if len(children := backgammon.children(position, roll)) > 1:
                    values = player.values(position, children)
                    # Beyond one ply, it prunes with smaller networks when it plays.
                    slack = 1e-4 if name == "gnubg" else 0.03
                    assert values[player.choose(position, roll, children, 0)] > max(values) - slack
    assert len(opening_values) == 2
    assert "at most 5" in cli("match", "backgammon", "gnubg@6", "pubeval").refusal


def test_rhino_beats_the_heuristic():
    installed("gtp-rhino")
    rhino = "gtp:gtp-rhino -m 2 -e 2 -w 2 -b 0"
    result = sparring.match("othello", rhino, "heuristic", games=40, openings=4, epsilon=0.05)
    assert result.interval[0] > 0.5


@pytest.mark.parametrize("role", ["benchmark", "opponent"])
def test_training_stops_its_engine_when_it_ends(fake, tmp_path, role):
    settings = {role: fake.name(), "rate_games": 2}
    sparring.train("othello", "hill-climb", out=tmp_path / "run", generations=1, **settings)
    assert "quit" in fake.lock.read_text()
    assert fake.has_gone()
