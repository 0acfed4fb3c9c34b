import pytest

from sparring.catalog.player_names import read_player


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (" Best @2", ("built-in", "best", None, "2")),
        ("mcts:50@20ms", ("playouts", "mcts", "50", "20ms")),
        ("run@mcts:600", ("model", "run", None, "mcts:600")),
        ("odd@2", ("model", "odd@2", None, None)),
        ("x.player:negation@3", ("model", "x.player", "negation", "3")),
        ("bot.py:value@2", ("function", "bot.py", "value", "2")),
        ("gnubg@2", ("engine", "gnubg", None, "2")),
        ("ugi:./engine -q@5000n", ("engine", "ugi", "./engine -q", "5000n")),
        ("nboard:edax@5000n", ("engine", "nboard", "edax@5000n", None)),
        ("gtp:ssh me@6", ("engine", "gtp", "ssh me@6", None)),
        ("best@2@3", ("unknown", "best@2@3", None, None)),
    ],
)
def test_a_name_is_read_into_its_parts(text, parts):
    named = read_player(text, exists={"run", "odd", "odd@2"}.__contains__)
    assert (named.kind, named.stem, named.option, named.limit) == parts
    assert named.runs_code == (parts[0] in ("engine", "function"))
