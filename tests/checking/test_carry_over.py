"""A run or a model moves to a rewritten game file, but only if that plays the same."""

import re

import pytest
from support.game_files import CONTEST, STRIP, changed, write

import sparring
from sparring import InputError

pytestmark = pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")

# Other code, other moves in another order, and the same game. Plain Python spares a compile.
PLAIN = "COMPILE = False\n"
REWRITTEN = PLAIN + changed(
    STRIP,
    ("[cell for cell in range(4) if", "[(cell,) for cell in (3, 2, 1, 0) if"),
    ("board[0] + board[1] + board[2]", "sum(board[:3])"),
)
TRAINING = {"method": "td", "seed": 1, "workers": 1}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    sparring.train(write(folder, STRIP, "old.py"), games=200, out=folder / "run", **TRAINING)
    return folder / "run", folder / "old.py"


def test_a_run_is_carried_over_whole_and_resumes(cli, tmp_path, trained):
    (run, old), new, out = trained, write(tmp_path, REWRITTEN, "new.py"), tmp_path / "copy"
    before = files_in(run)
    assert "rules version" in cli("match", new, run, "random").refusal
    result = cli("carry-over", run, old, new, "--out", out, "--games", 20, "--json").json
    assert (result["kind"], result["games"], result["positions"]) == ("run", 20, 100)
    assert files_in(run) == before
    assert sparring.open_run(out).champion_steps == sparring.open_run(run).champion_steps
    values = [
        {move.position: move.value for move in sparring.moves(game, player=player).moves}
        for game, player in ((old, run), (new, out))
    ]
    assert values[0] == pytest.approx(values[1])
    assert sparring.train(new, games=250, out=out, **TRAINING).resumed_from == 200


def test_a_model_is_carried_over_and_says_from_where(tmp_path, trained):
    (run, old), new, out = trained, write(tmp_path, REWRITTEN), tmp_path / "copy.safetensors"
    result = sparring.carry_over(run / "model.safetensors", old, new, out=out, games=5)
    model = sparring.load_model(out, new)
    assert (model.weights == sparring.load_model(run, old).weights).all()
    assert model.provenance["carried_over_from"]["version"] == result.old_version
    with pytest.raises(InputError, match="exists"):
        sparring.carry_over(run / "model.safetensors", old, new, out=out)


DIFFERENT = {
    "outcome": (("board[2]", "board[3]"), r"outcome is -?\d in old.py, but -?\d in game.py"),
    "lost move": (("== 0]", "== 0 and (cell or board[1] >= 0)]"), r"only in old.py .* \(0\)"),
    "new move": (("== 0]", "in (0, -player * board[0])]"), "only in game.py does a move"),
    "extra turn": (("= player", "= player\n    return player"), "only in old.py"),
    "start": (("[0, 0, 0, 0]", "[0, 0, 0, 1]"), r"the start is \.\.\.\. X in old.py"),
    "values": (("def start", "VALUES = range(-2, 3)\ndef start"), "VALUES is -1 to 1"),
    "length": (("def start", "MAX_PLIES = 9\ndef start"), "MAX_PLIES is 1000"),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_is_refused_with_a_position_that_shows_it(cli, tmp_path, trained, name):
    edit, cause = DIFFERENT[name]
    new = write(tmp_path, PLAIN + changed(STRIP, edit))
    message = cli("carry-over", *trained, new, "--out", tmp_path / "copy").refusal
    assert re.search(cause, message)
    assert not (tmp_path / "copy").exists()
    if name not in ("start", "values", "length"):
        position = re.search(r"Position: (.*)", message)[1]
        first, second = (sparring.moves(game, position) for game in (trained[1], new))
        assert (first.points, first.moves) != (second.points, second.moves)


def test_the_old_game_must_be_the_one_and_the_source_is_never_the_target(cli, tmp_path, trained):
    (run, old), new = trained, write(tmp_path, REWRITTEN)
    assert (
        "was made for old.py" in cli("carry-over", run, new, old, "--out", tmp_path / "a").refusal
    )
    for out in (run, run / "champions" / "copy"):
        assert "outside it" in cli("carry-over", run, old, new, "--out", out).refusal
    assert "is taken" in cli("carry-over", run, old, new, "--out", tmp_path).refusal


def test_a_contest_is_carried_over(tmp_path):
    old, run = write(tmp_path, CONTEST, "old.py"), tmp_path / "run"
    sparring.train(old, "hill-climb", generations=5, out=run, workers=1)
    same = write(tmp_path, PLAIN + CONTEST.replace("which", "index"), "same.py")
    sparring.carry_over(run, old, same, out=tmp_path / "copy")
    assert sparring.load_model(tmp_path / "copy", same).weights.shape == (2,)
    other = write(tmp_path, PLAIN + changed(CONTEST, ("second[which]", "second[0]")))
    with pytest.raises(InputError, match=r"(?s)the points are .*second = "):
        sparring.carry_over(run, old, other, out=tmp_path / "other")


def test_an_interrupted_copy_leaves_nothing_in_the_way_of_its_rerun(tmp_path, monkeypatch, trained):
    def interrupt(*_):
        raise KeyboardInterrupt

    (run, old), out = trained, tmp_path / "copy"
    with monkeypatch.context() as patch:
        patch.setattr("sparring.runs.writer.RunWriter.save", interrupt)
        with pytest.raises(KeyboardInterrupt):
            sparring.carry_over(run, old, old, out=out, games=2)
    assert list(tmp_path.iterdir()) == []
    sparring.carry_over(run, old, old, out=out, games=2)
    assert (
        sparring.load_model(out, old).weights_sha256 == sparring.load_model(run, old).weights_sha256
    )
