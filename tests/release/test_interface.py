"""A program written against the first release keeps working. Never regenerate its sample."""

import json
from pathlib import Path

import httpx
import pytest
from support import released

import sparring
from sparring.web.server import serving

RELEASED = json.loads((Path(__file__).parents[1] / "samples/release-1/interface.json").read_bytes())


@pytest.fixture(scope="module")
def today():
    return released.python_interface()


def test_every_public_class_keeps_its_members(today):
    for name, members in RELEASED["members"].items():
        assert set(members) <= set(today["members"][name]), name


@pytest.mark.parametrize("name", RELEASED["arguments"])
def test_every_call_that_was_valid_still_is(today, name):
    before, now = RELEASED["arguments"][name], today["arguments"][name]
    by_name = {argument["name"]: argument for argument in now}
    for place, argument in enumerate(before):
        assert argument.items() <= by_name.pop(argument["name"]).items()
        if argument["kind"].startswith("POSITIONAL"):
            assert now[place]["name"] == argument["name"]
    assert all("optional" in new or new["kind"].startswith("VAR") for new in by_name.values())


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_flag_is_still_there(cli, command):
    usage = cli(*command.split(), "--help").out
    assert set(RELEASED["flags"][command]) <= set(released.flags(usage))


def test_json_keeps_its_keys(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command, keys in RELEASED["json"].items():
        answer = json.dumps(cli(*command.split(), "--json").json)
        assert set(keys) <= set(released.json_keys(answer)), command


def test_every_route_still_answers_with_its_keys():
    with (
        serving("backgammon", ["pubeval"]) as address,
        httpx.Client(base_url=address, trust_env=False, timeout=200) as client,
    ):
        answers = released.route_answers(client)
    for route, keys in RELEASED["routes"].items():
        assert set(keys) <= set(released.json_keys(answers[route])), route


@pytest.mark.parametrize(
    ("game", "player", "wins", "points"),
    [("backgammon", "pubeval", 197, 2.36), ("othello", "heuristic", 156, 12.29)],
)
def test_a_seed_still_gives_the_same_match(game, player, wins, points):
    result = sparring.match(game, player, "random", games=200, seed=7, epsilon=0.3, random_plies=2)
    assert (result.wins, result.points_per_game) == (wins, pytest.approx(points))
