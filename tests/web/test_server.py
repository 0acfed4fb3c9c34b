"""The server, over HTTP on the loopback interface."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest
from support import fake_engine

import sparring
from sparring.io.command_lines import join_command
from sparring.records.text import parse_records
from sparring.web import thinker
from sparring.web.guards import MAX_REQUEST_BYTES
from sparring.web.server import serving

MIDGAME = "f5d6c3d3c4f4f6f3e3b4c5c6e6e2e7d2f1d7a3a4"
JSON = {"content-type": "application/json"}


class Visitor(httpx.Client):
    def __init__(self, address):
        super().__init__(base_url=address, trust_env=False, timeout=300)

    def ask(self, question, **body):
        response = self.post(f"api/{question}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, question, **body):
        response = self.post(f"api/{question}", json=body)
        assert response.status_code == 400, response.text
        return response.json()["error"]

    def moment(self, text):
        turn = self.ask("read", text=text)["turns"][-1]
        return {"position": turn["position"], "roll": turn["roll"]}

    def place_of(self, name):
        return [player["name"] for player in self.get("api/setup").json()["players"]].index(name)


@contextlib.contextmanager
def visiting(*args, **options):
    with serving(*args, **options) as address, Visitor(address) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def othello():
    with visiting("othello", ["discs@24"]) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def run(request):
    return request.config.rootpath / "tests/samples/run-v1"


@pytest.fixture(scope="module")
def gammon(run):
    with visiting("backgammon", [run], seed=1) as visitor:
        yield visitor


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.test"},
        {"host": "localhost.example.test"},
        {"host": "127.0.0.1:80@example.test"},
        {"origin": "http://example.test"},
        {"origin": "http://127.0.0.1"},
        {"origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(othello, headers):
    assert othello.get("", headers=headers).status_code == 403
    assert othello.post("api/new", json={}, headers=headers).status_code == 403


def test_its_own_page_is_served_also_through_a_tunnel(othello):
    page = othello.get("", headers={"host": "localhost:9000", "origin": "http://localhost:9000"})
    assert "<title>Sparring" in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert othello.base_url.host == "127.0.0.1"


@pytest.mark.parametrize("path", ["app.py", "..%2Fapp.py", "static/main.js", "docs", "%00"])
def test_only_the_page_s_own_files_are_served(othello, path):
    assert othello.get(path).status_code == 404


def test_large_unmeasured_and_malformed_requests_are_refused(othello):
    too_large = json.dumps({"text": "f" * MAX_REQUEST_BYTES})
    assert othello.post("api/read", content=too_large, headers=JSON).status_code == 413
    assert othello.post("api/read", content=iter([b"{}"]), headers=JSON).status_code == 411
    assert othello.post("api/read", data={"text": "f5"}).status_code == 415
    assert othello.post("api/read", content="{", headers=JSON).status_code == 400


def test_a_request_can_name_no_player_and_no_file(othello, tmp_path):
    moment = othello.moment("f5")
    for player in ("discs", str(tmp_path), -1, 99):
        assert "player" in othello.refusal("choose", **moment, player=player, depth=1)
    (tmp_path / "game.txt").write_text("f5d6")
    assert "cannot read" in othello.refusal("read", text=str(tmp_path / "game.txt"))


def test_depth_is_capped_unless_the_command_line_gave_more(othello, gammon):
    moment = othello.moment("f5")
    assert "at most 10" in othello.refusal("review", **moment, player=1, depth=11)
    assert "at most 24" in othello.refusal("choose", **moment, player=0, depth=25)
    assert "at least 1" in othello.refusal("choose", **moment, player=0, depth=0)
    moment = gammon.moment("4HPwATDgc/ABMA 31")
    assert "at most 3" in gammon.refusal("review", **moment, player=0, depth=4)


def test_a_long_search_is_stopped_and_the_next_one_runs(othello, monkeypatch):
    moment = othello.moment(MIDGAME)
    with monkeypatch.context() as patch:
        patch.setattr(thinker, "MAX_SECONDS", 0.1)
        assert "lower the depth" in othello.refusal("review", **moment, player=0, depth=24)
    assert othello.ask("review", **moment, player=0, depth=2)


def test_a_search_is_dropped_when_the_page_stops_waiting(othello, monkeypatch):
    monkeypatch.setattr(thinker, "MAX_SECONDS", 3600)
    asked = {**othello.moment(MIDGAME), "player": 0}
    with pytest.raises(httpx.ReadTimeout):
        othello.post("api/review", json={**asked, "depth": 24}, timeout=httpx.Timeout(60, read=0.3))
    assert othello.ask("review", **asked, depth=2)


def test_impossible_positions_and_rolls_reach_no_kernel(othello, gammon):
    assert "length 24" in othello.refusal("turn", position="00")
    assert "position" in othello.refusal("turn", position="f5d")
    assert "both sides" in othello.refusal("turn", position="ff" * 16 + "00" * 8)
    assert "15 checkers" in gammon.refusal("steps", position="01" * 64)
    start = gammon.ask("new")["turns"][0]["position"]
    assert "at most 14" in gammon.refusal("turn", position=start, roll=20)
    assert "illegal" in gammon.refusal(
        "write", start=start, plies=[[0, -1]], names=["", ""], format="mat"
    )
    finished = othello.moment("d3c3b3d2e1d6d7e3f4")
    assert "over" in othello.refusal("choose", **finished, player=0, depth=1)


def test_hints_and_moves_are_those_of_the_player(othello):
    turn = othello.ask("read", text=MIDGAME)["turns"][-1]
    asked = {"position": turn["position"], "player": othello.place_of("heuristic"), "depth": 3}
    ranking = othello.ask("review", **asked)["moves"]
    expected = sparring.moves("othello", MIDGAME, player="heuristic@3").moves
    hints = [(turn["moves"][hint["index"]]["name"], hint["value"]) for hint in ranking]
    assert hints == [(move.move, move.value) for move in expected]
    assert othello.ask("choose", **asked) == ranking[0]["index"]


def test_each_checkpoint_of_a_run_plays_with_its_own_weights(gammon, run):
    moment, values = gammon.moment("4HPwATDgc/ABMA 31"), {}
    for step in (0, 100):
        player = gammon.place_of(f"run-v1 after {step} generations")
        values[step] = gammon.ask("review", **moment, player=player, depth=1)["moves"][0]["value"]
        champion = run / f"champions/{step:09d}.safetensors"
        assert values[step] == sparring.moves("backgammon", dice=31, player=champion).moves[0].value
    assert values[0] != values[100]


def test_dice_depend_on_the_game_and_ply_alone(gammon):
    start = gammon.ask("new")["turns"][0]["position"]

    def dice(game):
        return [gammon.ask("turn", position=start, game=game, ply=n)["dice"] for n in range(6)]

    assert dice(1) == dice(1) != dice(2)
    assert len(set(dice(1))) > 1


@pytest.mark.parametrize(
    ("text", "seat"),
    [
        ("4HPwATDgc/ABMA 66", 0),
        ("\ufeff Position ID: 4HPwATDgc/ABMA  6 6\r\n", 0),
        ("XGID=-b----E-C---eE---c-e----B-:0:0:-1:66:0:0:0:0:10", 1),
    ],
)
def test_a_pasted_position_keeps_its_dice_and_seat(gammon, text, seat):
    (turn,) = gammon.ask("read", text=text)["turns"]
    assert (turn["text"], turn["dice"], turn["seat"]) == ("4HPwATDgc/ABMA", "66", seat)


def test_faults_in_pasted_text_are_named(othello, gammon):
    assert "move 3" in othello.refusal("read", text="f5 d6 a1")
    assert "63 squares" in othello.refusal("read", text="-" * 63 + " X")
    assert "paste" in othello.refusal("read", text=" \n")
    assert "Position ID" in gammon.refusal("read", text="4HPwATDgc/ABM")
    assert "impossible roll" in gammon.refusal("read", text="4HPwATDgc/ABMA 71")
    mixed = othello.ask("read", text="f5d6\nf5a1\nd3c3b3\n", index=1)
    assert ([game["number"] for game in mixed["games"]], len(mixed["choices"])) == ([1, 3], 3)
    assert "game 2, move 2" in mixed["notes"][0]


def test_a_game_reads_back_from_every_format(othello):
    line = othello.ask("read", text=MIDGAME)
    game = {"start": line["turns"][0]["position"], "plies": [[0, n] for n in line["choices"]]}
    formats = othello.get("api/setup").json()["formats"]
    assert {"pgn", "transcript"} <= set(formats)
    for form in formats:
        text = othello.ask("write", **game, names=["Åse", "Bo"], format=form)
        assert othello.ask("read", text=text)["turns"] == line["turns"]
        names = parse_records(sparring.load_game("othello"), text).players[0].tolist()
        assert names == (["", ""] if form == "transcript" else ["Åse", "Bo"])


def test_a_pasted_game_keeps_its_ending_when_it_is_downloaded(gammon):
    text = "(;GM[6]RE[W+2];B[65aggl];W[31hefe];B[double];W[take];B[21lnab];W[double];B[drop])"
    line = gammon.ask("read", text=text)
    plies = [[turn["roll"], n] for turn, n in zip(line["turns"], line["choices"], strict=False)]
    game = {"start": line["turns"][0]["position"], "plies": plies, "ending": line["ending"]}
    saved = gammon.ask("write", **game, names=["", ""], format="mat")
    ending = {
        "reason": "dropped cube",
        "points": -2,
        "doubles": [2, 3],
        "dice": line["ending"]["dice"],
    }
    assert gammon.ask("read", text=saved)["ending"] == ending


def test_an_engine_from_the_command_line_plays_and_is_stopped(tmp_path):
    (lock := tmp_path / "lock").touch()
    command = join_command(
        [sys.executable, "-I", "-S", fake_engine.__file__, str(lock), "none", "0"]
    )
    with visiting("othello", [f"gtp:{command}"]) as visitor:
        turn = visitor.ask("read", text="f5")["turns"][-1]
        choice = visitor.ask("choose", position=turn["position"], player=0, depth=1)
        assert turn["moves"][choice]["name"] == "f4"
        assert not visitor.get("api/setup").json()["players"][0]["judges"]
    assert "quit" in lock.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="there, Ctrl-C needs a console")
def test_the_command_serves_until_interrupted():
    command = [sys.executable, "-m", "sparring", "play", "othello", "--no-browser", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts its background jobs deaf to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = json.loads(process.stdout.readline())["url"]
            with Visitor(address) as visitor:
                assert visitor.get("api/setup").json()["game"] == "othello"
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()
    assert urlsplit(address).hostname == "127.0.0.1"


def test_the_command_names_what_is_wrong(cli, monkeypatch):
    assert "no positions" in cli("play", "numbers").refusal
    assert "did you mean 'discs'" in cli("play", "othello", "disks").refusal
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in cli("play", "othello", "--port", taken.getsockname()[1]).refusal
    monkeypatch.setitem(sys.modules, "fastapi", None)
    outcome = cli("play", "othello")
    assert outcome.status == 1 and "pip install '.[web]'" in outcome.err


def test_the_review_route_has_the_limits_of_the_others(othello):
    asked = {**othello.moment("f5"), "player": othello.place_of("heuristic")}
    assert "at most 10" in othello.refusal("review", **asked, depth=11)
    assert "unknown budget" in othello.refusal("review", **asked, budget="999999999n")
    assert "no values" in othello.refusal(
        "review", **asked | {"player": othello.place_of("random")}
    )
    assert othello.post("api/review", json=asked, headers={"origin": "null"}).status_code == 403
    assert othello.post("api/new", json={}, headers={"sparring-server": "old"}).status_code == 409
    ranked = sparring.moves("othello", "f5", player="heuristic@5000n").moves
    review = othello.ask("review", **asked, budget="5000n")
    assert [move["value"] for move in review["moves"]] == [move.value for move in ranked]


@pytest.mark.parametrize(
    ("name", "players"),
    [("backgammon", "pubeval"), ("othello", "mcts:5"), ("examples/connect_four.py", "mcts:20")],
)
def test_every_verdict_is_that_of_analyse(request, tmp_path, name, players):
    game = sparring.load_game(request.config.rootpath / name if "/" in name else name)
    sparring.match(game, players, players, games=2, workers=1, save=tmp_path / "games.jsonl")
    analysed, errors = sparring.analyse(game, tmp_path, workers=1).games[0], 0
    with visiting(game) as visitor:
        setup = visitor.get("api/setup").json()
        coach = {
            "player": setup["coach"],
            "depth": setup["players"][setup["coach"]]["coachingDepth"],
        }
        for move in analysed.moves:
            position, ply = analysed.positions[move.number - 1], analysed.plies[move.number - 1]
            moment = {"position": position.tobytes().hex(), "roll": int(ply["roll"])}
            ranked = visitor.ask("review", **moment, **coach)["moves"]
            (shown,) = (each for each in ranked if each["index"] == max(ply["choice"], 0))
            assert (shown["verdict"], shown["remark"]) == (move.verdict, move.remark)
            assert (shown["better"], shown["solved"]) == (ply["best"], move.exact)
            assert shown["loss"] == pytest.approx(move.loss, abs=1e-5)
            errors += bool(move.verdict)
    assert errors
