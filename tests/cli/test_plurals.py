import re

import pytest

from sparring.wording import counted


def test_only_one_is_singular():
    assert [counted(n, "ply", "plies") for n in (0, 1, 2000)] == ["0 plies", "1 ply", "2,000 plies"]


@pytest.mark.parametrize(
    ("commands", "phrase"),
    [
        (["records othello one.txt"], "1 game"),
        (["check tic-tac-toe --games 1"], "1 random game "),
        (["train numbers hill-climb --generations 1 --out run", "diagnose run"], "1 generation."),
        (["sweep one.toml --out swept"], "1 run"),
    ],
)
def test_commands_count_one_thing(cli, tmp_path, monkeypatch, commands, phrase):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.txt").write_text("f5\n")
    sweep = 'game = "numbers"\nmethod = "hill-climb"\n[settings]\ngenerations = 1'
    (tmp_path / "one.toml").write_text(sweep)
    outcomes = [cli(*command.split()) for command in commands]
    text = " ".join(" ".join(outcome.out + outcome.err for outcome in outcomes).split())
    assert phrase in text
    assert not re.findall(r"(?<![\d,.])1 (?:random )?(?:game|generation|move|run|seed|file)s", text)
