"""Files whose every rule works, but which are not the game that their authors meant."""

import re
from pathlib import Path

import pytest
from support.game_files import CASES, STRIP, changed, in_play, write

import sparring

RULES = CASES / "rules"
SLOW = "COMPILE = False\n"
pytestmark = pytest.mark.filterwarnings("ignore:.*runs as plain Python")


def notes(cli, path, games=5):
    return " ".join(cli("check", path, "--games", games, "--json").json["notes"])


def test_nobody_can_move(cli):
    path = RULES / "nobody_can_move.py"
    refusal = cli("check", path).refusal
    assert "neither player can move" in refusal and "MAX_PLIES" not in refusal
    game = sparring.load_game(path)
    position = game.parse_position(re.search("Position: (.*)", refusal)[1])
    rules = game.interpreted
    assert rules.moves(position, 0) == rules.moves(rules.passed(position), 0) == []
    assert "neither player can move" in cli("match", path, "random", "random").err


def test_with_max_plies_that_is_only_a_note(cli, tmp_path):
    text = f"{SLOW}MAX_PLIES = 30\n{(RULES / 'nobody_can_move.py').read_text()}"
    assert "neither player can move" in notes(cli, write(tmp_path, text), 30)


def test_passes_that_another_roll_would_end_are_no_fault(cli, tmp_path):
    text = changed(
        f"{SLOW}{STRIP}def dice(board, player): return [0.8, 0.2]",
        ("moves(board, player", "moves(board, player, roll"),
        ("play(board, player", "play(board, player, roll"),
        ("== 0]", "== 0 and roll]"),
    )
    ended = cli("check", write(tmp_path, text), "--games", 5)
    assert ended.status == 0 and "neither" not in ended.out + ended.err


def test_one_player(cli):
    path = RULES / "one_player.py"
    assert "player -1 never gets a turn" in cli("check", path).refusal
    assert "never gets a turn" in cli("match", path, "random", "random", "--games", 2).err


def test_many_extra_turns_are_not_one_player(cli, tmp_path):
    text = SLOW + in_play("board[cell] = player\nreturn -player if cell == 0 else player")
    for seed in range(4):
        ended = cli("check", write(tmp_path, text), "--games", 1, "--seed", seed)
        assert ended.status == 0 and "never gets" not in ended.out + ended.err


def test_hiding_does_nothing(cli, tmp_path):
    path, told = RULES / "meant_to_be_hidden.py", "HIDDEN and observation do nothing: both players"
    assert told in notes(cli, path)
    assert told in cli("match", path, "random", "random", "--games", 2).err
    assert not notes(cli, write(tmp_path, in_play("board[cell] = player * HIDDEN", "HIDDEN = 1\n")))


def test_a_tiny_draw(cli):
    assert "0.0001 counts as a win" in notes(cli, RULES / "tiny_draw.py")


def test_few_games_blame_no_rule(cli, tmp_path):
    path = write(tmp_path, SLOW + changed(STRIP, ("board[0] + board[1] + board[2]", "1")))
    assert not notes(cli, path, 10)
    assert "second seat never won in 100" in notes(cli, path, 50)


def test_messages_point_to_sections_of_the_manual(cli, tmp_path):
    pig = changed((RULES / "pig_sees_the_die.py").read_text(), ("die == 1", "random() < 1 / 6"))
    for path in (
        RULES / "game_as_a_class.py",
        write(tmp_path, f"from random import random\n{pig}"),
    ):
        section, page = re.search(r'see "(.*)" in (\S+)', cli("check", path).refusal).groups()
        assert f"# {section}\n" in (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
