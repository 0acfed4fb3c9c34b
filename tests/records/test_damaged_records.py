"""A file that is cut, zeroed or spliced gives the games that it still holds, or is refused."""

import functools
import struct

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.damage import damaged
from support.recorded_games import random_records

import sparring
from sparring.records.replay import replay
from sparring.records.single_game import named_games
from sparring.records.text import format_records

pytestmark = pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")
GAMES = 4
KINDS = [
    *(("othello", suffix) for suffix in ("txt", "pgn", "ggf", "jsonl", "csv", "wtb")),
    *(("backgammon", suffix) for suffix in ("mat", "sgf", "jsonl")),
]


def as_sgf(records):
    for line in format_records(records, "mat").split("Game")[1:]:
        yield "(;FF[4]GM[6]PW[Ann]PB[Bo]"
        turns = [turn.split() for turn in line.replace("*", "").split(":")[2:]]
        words = [word for turn in turns for word in turn if "/" in word or word.isdecimal()]
        ply = -1
        for word in words[1 : len(words) - ("Wins" in line)]:
            if "/" in word:
                points = (int(point) for point in word.split("/"))
                letters = ["zabcdefghijklmnopqrstuvwxy", "zxwvutsrqponmlkjihgfedcbay"][ply % 2]
                yield "".join(letters[point] for point in points)
            else:
                ply += 1
                yield f"{']' * bool(ply)}\n;{'WB'[ply % 2]}[{word}"
        yield "])\n"


def as_wthor(lines):
    data = struct.pack("<4BIHH4B", 20, 24, 1, 1, len(lines), 0, 2024, 8, 0, 22, 0)
    for line in lines:
        moves = [10 * int(row) + ord(c) - 96 for c, row in zip(line[::2], line[1::2], strict=True)]
        data += bytes(8) + bytes(moves).ljust(60, b"\0")
    return data


def courses(records):
    return [list(zip(each.rolls, moves, strict=True)) for _, each, moves in named_games(records)]


@functools.cache
def sample(name, suffix):
    """A file's bytes, and each of its games' turns."""
    game = sparring.load_game(name)
    records = random_records(game, 7, plies=70 if name == "othello" else 16, games=GAMES)
    if suffix == "sgf":
        return "".join(as_sgf(records)).encode(), courses(records)
    form = "transcript" if suffix in ("txt", "csv", "wtb") else suffix
    text = format_records(records, form)
    if suffix == "csv":
        text = "id,moves\n" + "".join(f"{n},{line}\n" for n, line in enumerate(text.split()))
    return as_wthor(text.split()) if suffix == "wtb" else text.encode(), courses(records)


@pytest.fixture
def read(tmp_path):
    def run(name, suffix, data):
        """The turns of each game, or None if `--strict` refuses the file."""
        (file := tmp_path / f"games.{suffix}").write_bytes(data)
        try:
            records = sparring.load_records(name, file)
        except sparring.InputError:
            return None
        replay(records)  # raises if a move that was kept is illegal
        return None if records.rejections else courses(records)

    return run


each_kind = pytest.mark.parametrize(("name", "suffix"), KINDS)
reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@each_kind
def test_the_whole_file_gives_its_games(read, name, suffix):
    data, expected = sample(name, suffix)
    assert read(name, suffix, data) == expected


@each_kind
@reusing_fixtures
@given(share=st.floats(0, 1))
def test_a_cut_file_gives_the_games_up_to_the_cut_or_a_fault(read, name, suffix, share):
    data, expected = sample(name, suffix)
    if found := read(name, suffix, data[: int(share * len(data))]):
        *whole, last = found
        assert whole == expected[: len(whole)]
        assert last == expected[len(whole)][: len(last)]


@each_kind
@reusing_fixtures
@given(share=st.floats(0, 0.999), size=st.sampled_from([1, 2, 16, 512]))
def test_a_zeroed_block_is_a_fault(read, name, suffix, share, size):
    data, expected = sample(name, suffix)
    first = int(share * len(data))
    zeroed = (data[:first] + bytes(size) + data[first + size :])[: len(data)]
    found = read(name, suffix, zeroed)
    if suffix != "wtb":
        assert found is None
    elif found is not None:  # WTHOR pads a short game with zeros, and has no checksum
        assert all(game == whole[: len(game)] for game, whole in zip(found, expected, strict=True))


@each_kind
@reusing_fixtures
@given(data=st.data())
def test_a_spliced_file_gives_no_other_games_than_it_spells(read, name, suffix, data):
    """Without a fault, only the games at a splice's two seams may be new, and they are legal."""
    original, expected = sample(name, suffix)
    found = read(name, suffix, data.draw(damaged(original)))
    new = [game for game in found or () if all(game != each[: len(game)] for each in expected)]
    assert len(new) <= 2


@each_kind
def test_the_command_exits_2_on_damage(cli, tmp_path, name, suffix):
    data = np.frombuffer(sample(name, suffix)[0], np.uint8).copy()
    data[len(data) // 2 + 20 :][:9] = 0
    (file := tmp_path / f"games.{suffix}").write_bytes(data.tobytes())
    assert file.name in cli("records", name, file, "--strict").refusal
