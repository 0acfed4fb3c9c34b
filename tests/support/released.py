"""Describes the public interface as JSON, so that a release's can be kept and compared."""

import dataclasses
import inspect
import json
import re

import sparring

METHODS = ("hill-climb", "coevolve", "td", "cma")
COMMANDS = (
    "check", "diagnose", "download", "engine", "exact", "export", "fit", "knowledge", "match",
    "moves", "play", "profile", "records", "report", "reproduce", "reversibility", "sweep",
    "tournament", "train", *(f"train GAME {method}" for method in METHODS),
)  # fmt: skip
# In order: a later one may read what an earlier one wrote.
JSON_COMMANDS = (
    "check tic-tac-toe --games 1",
    "exact tic-tac-toe perfect random",
    "match othello discs random --games 20 --save games.jsonl",
    "match othello discs random --games 20 --sprt 0 50",
    "moves backgammon --dice 31 --player pubeval",
    "records othello games.jsonl",
    "fit othello games.jsonl --model linear --out fitted.safetensors",
    "export fitted.safetensors --out fitted.onnx",
    "tournament othello discs random --games 2",
    "knowledge othello heuristic --depth 1 --yardstick-depth 1 --games 2",
    "train numbers hill-climb --generations 40 --sample-every 1 --out run",
    "diagnose run --games 2",
    "report run --games 2",
)


def _arguments(function):
    """For each: its name, whether it may be given by position, and its default if it has one."""
    plain = (bool, int, float, str, tuple, type(None))
    return [
        {"name": p.name, "kind": p.kind.name}
        | ({} if p.default is p.empty else {"optional": True})
        | ({"default": repr(p.default)} if isinstance(p.default, plain) else {})
        for p in inspect.signature(function).parameters.values()
    ]


def _members(cls):
    fields = [field.name for field in dataclasses.fields(cls)] if _is_record(cls) else []
    own = [base for base in cls.__mro__ if base.__module__.startswith("sparring")]
    names = {name for base in own for name in vars(base)} | {*fields}
    return sorted(name for name in names if not name.startswith(("_", "model_config")))


def _is_record(cls):
    return dataclasses.is_dataclass(cls)


def python_interface():
    """The names of each public class's members, and the arguments of everything callable."""
    things = {name: getattr(sparring, name) for name in sparring.__all__}
    things["a game"] = type(sparring.load_game("othello")).__mro__[1]
    things["a player"] = type(sparring.load_player("othello", "random")).__mro__[1]
    members, arguments = {}, {}
    for name, thing in things.items():
        if inspect.isfunction(thing) or _is_record(thing):
            arguments[name] = _arguments(thing)
        if inspect.isclass(thing):
            members[name] = _members(thing)
            for member in members[name]:
                if inspect.isfunction(method := getattr(thing, member, None)):
                    arguments[f"{name}.{member}"] = _arguments(method)
    return {"members": members, "arguments": arguments}


def flags(help_text):
    return sorted(set(re.findall(r"(?m)(?:^  |/ )(--[a-z][\w-]*)", help_text)))


def json_keys(text):
    """The path of every key, as in `moves.value`."""

    def paths(value, path):
        if isinstance(value, dict):
            for key, inner in value.items():
                yield path + key
                yield from paths(inner, f"{path}{key}.")
        elif isinstance(value, list):
            for inner in value:
                yield from paths(inner, path)

    return sorted(set(paths(json.loads(text), "")))


def route_answers(client):
    """The text of an answer from each route of the browser board, serving backgammon."""
    turn = client.post("api/new", json={}).json()["turns"][0]
    moment = {"position": turn["position"], "roll": turn["roll"]}
    consultation = {**moment, "player": 0, "depth": 1}
    played = {"start": turn["position"], "plies": [[turn["roll"], 0]], "names": ["a", "b"]}
    bodies = {
        "new": {},
        "turn": moment,
        "steps": moment,
        "read": {"text": "4HPwATDgc/ABMA 31", "index": 0},
        "write": {**played, "format": "mat"},
        "choose": consultation,
        "judge": consultation,
    }
    answers = {route: client.post(f"api/{route}", json=body) for route, body in bodies.items()}
    answers["setup"] = client.get("api/setup")
    return {route: answer.raise_for_status().text for route, answer in answers.items()}
