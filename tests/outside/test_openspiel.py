"""OpenSpiel's games through our rules, against OpenSpiel itself."""

import pickle

import numpy as np
import pytest

import sparring
from sparring.catalog.games import stored_game
from sparring.records.single_game import game_positions

pyspiel = pytest.importorskip("pyspiel")


def replayed(game, position):
    state = game.spiel.new_initial_state()
    for action in game.format_position(position).split(","):
        if action != "start":
            state.apply_action_with_legality_check(int(action))
    return state


# Plain turns, extra turns, a roll that ends the turn, rolls in a row, and a wrapped game.
@pytest.mark.parametrize(
    "name",
    [
        "hex(board_size=3)",
        "dots_and_boxes",
        "pig(winscore=15)",
        "einstein_wurfelt_nicht",
        "misere(game=tic_tac_toe())",
    ],
)
def test_games_end_as_in_openspiel(name, tmp_path):
    game, saved = sparring.load_game(f"openspiel:{name}"), tmp_path / "games.jsonl"
    result = sparring.match(game, "random", "random", games=10, workers=2, save=saved)
    records = sparring.load_records(game, saved)
    ends = [replayed(game, game_positions(records, index)[-1]) for index in range(10)]
    assert all(state.is_terminal() for state in ends)
    assert result.wins == sum(state.returns()[n % 2] > 0 for n, state in enumerate(ends))
    assert result.losses == sum(state.returns()[n % 2] < 0 for n, state in enumerate(ends))


def test_a_function_is_given_its_own_turn_after_the_roll():
    rolls = set()

    def choose(state, player, roll, moves):
        assert state.current_player() == (player < 0) and state.legal_actions() == moves
        rolls.add(roll)
        return moves[0]

    sparring.match("openspiel:pig:winscore=30", choose, "random", games=10)
    rolls.clear()
    sparring.match("openspiel:einstein_wurfelt_nicht", choose, "random", games=4)
    assert rolls == set(range(6))


def test_a_search_solves_tic_tac_toe_and_a_bot_plays():
    game = pyspiel.load_game("tic_tac_toe")
    blind = sparring.load_player(game, lambda state, player: 0, depth=7)
    moves = sparring.moves(game, "x(0,0) o(0,1)", player=blind).moves
    assert {move.move for move in moves if move.proven == "win"} == {"x(1,0)", "x(1,1)", "x(2,0)"}
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 300, 100, True, 0, False)
    for player in (bot, bot.step, lambda state: bot.step(state)):
        assert sparring.moves(game, "0,3,1,4", player=player).moves[0].position == "0,3,1,4,2"
    with pytest.raises(sparring.InputError, match="history"):
        sparring.match("tic-tac-toe", bot, "random")


def test_a_second_move_that_sampling_missed_becomes_a_pass():
    game = sparring.load_game("openspiel:dots_and_boxes")
    game.states._alternates = True
    honest = sparring.load_game("openspiel:dots_and_boxes")
    position, passes = game.start(), 0
    while game.outcome(position) is None:
        names, children = game.named_moves(position)
        position, passes = children[0], passes + (names == ["pass"])
    assert passes and game.outcome(position) == replayed(honest, position).returns()[position[-1]]


@pytest.mark.parametrize("text", ["0,4", " 0, 4\n", "[0, 4]", "0 4", "x(0,0), o(1,1)"])
def test_a_position_is_read_as_people_write_it(text):
    assert sparring.moves("openspiel:Tic-Tac-Toe", text).position == "0,4"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["openspiel:kuhn_poker"], "hidden information"),
        (["openspiel:matrix_pd"], "do not take turns, and it is not zero-sum"),
        (["openspiel:pig(players=3)"], "it has 3 players"),
        (["openspiel:misere"], "needs parameters: game"),
        (["openspiel:hexx"], "did you mean 'hex'"),
        (["openspiel:hex(size=3)"], "parameter 'size'"),
        (["openspiel:hex(board_size=a)"], "must be a whole number"),
        (["openspiel:connect_four(rows=0)"], "rows must be at least 1"),
        (["openspiel:hex(board_size=3"], "cannot load hex"),
        (["openspiel:tic_tac_toe", "0,0"], "action 2, 0, is illegal"),
        (["openspiel:tic_tac_toe", "0,3,1,4,2,5"], "after the game's end"),
        (["openspiel:tic_tac_toe", "e4"], "cannot read 'e4'"),
        (["openspiel:pig", "0"], "needs the dice"),
    ],
)
def test_the_reason_for_a_refusal_is_given(cli, words, cause):
    assert cause in cli("moves", *words).refusal


@pytest.mark.parametrize(("name", "error"), [("connect_four", 0), ("oware", 1e-6), ("mancala", 0)])
def test_the_inputs_are_the_observation_tensor(name, error):
    game = sparring.load_game(f"openspiel:{name}")
    position, random = game.start(), np.random.default_rng(0)
    for _ in range(6):
        position = random.choice(game.children(position))
        expected = [*replayed(game, position).observation_tensor(0), position[-1]]
        np.testing.assert_allclose(game.encoding().inputs(position[None])[0], expected, atol=error)


def test_a_run_is_trained_diagnosed_and_measured(tmp_path, cli):
    game, run = "openspiel:tic_tac_toe", tmp_path / "run"
    sparring.train(
        game, "hill-climb", out=run, generations=400, sample_every=30, model="linear", rate_games=4
    )
    findings = cli("diagnose", run, "--games", 4, "--workers", 1, "--json").json["findings"]
    assert any(finding["detected"] is not None for finding in findings)
    model = pickle.loads(pickle.dumps(sparring.load_model(run)))
    options = {"yardstick_depth": 1, "depth": 1, "games": 4, "openings": 1, "workers": 1}
    result = sparring.knowledge(game, [model], yardstick=lambda state, player: 0, **options)
    assert result.players[0].search[0].result.games == 4


def test_a_stored_game_never_opens_a_file():
    identity = {"name": "openspiel:efg_game", "version": "1", "parameters": {"filename": "x.efg"}}
    assert stored_game(identity) is None
    hex_game = sparring.load_game("openspiel:hex", board_size=3)
    assert stored_game(hex_game.identity).identity == hex_game.identity


def test_a_bot_that_is_made_for_one_seat_needs_a_partner():
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    game = pyspiel.load_game("tic_tac_toe")
    compiled = [pyspiel.make_uniform_random_bot(seat, 1) for seat in (0, 1)]
    in_python = [UniformRandomBot(seat, np.random.RandomState(0)) for seat in (0, 1)]
    for bots in (compiled, in_python):
        with pytest.raises(sparring.InputError, match="a bot for each seat"):
            sparring.match(game, bots[0], "random", games=2, workers=1)
        assert sparring.match(game, tuple(bots), "random", games=4, workers=1).games == 4


def test_a_game_that_reads_its_parameters_late_opens_its_own_run(tmp_path):
    game = pyspiel.load_game("mnk(m=5,n=5)")
    run = sparring.train(game, "td", games=5, out=tmp_path / "run", rate_games=2).run
    for same in (game, "openspiel:mnk(m=5,n=5,k=5)"):
        assert sparring.match(same, run, "random", games=2).games == 2
    as_released = {"name": "openspiel:mnk", "version": "1", "parameters": {"m": 5, "n": 5}}
    assert stored_game(as_released).parameters == {"k": 5, "m": 5, "n": 5}


@pytest.mark.parametrize("name", ["nim(pile_sizes=5)", "nim:pile_sizes=5"])
def test_a_text_parameter_may_look_like_a_number(name):
    assert len(sparring.moves(f"openspiel:{name}").moves) == 5


def test_the_first_seat_is_that_of_the_player_who_starts():
    def fools_mate(state):
        return state.string_to_action(["f3", "e5", "g4", "Qh4#"][state.move_number()])

    result = sparring.match("openspiel:chess", fools_mate, fools_mate, games=2, workers=1)
    assert (result.first_seat_score, result.as_first.losses, result.as_second.wins) == (0, 1, 1)


def test_pettingzoo_points_to_its_guide(cli):
    assert "docs/guides/outside-agents.md" in cli("moves", "pettingzoo:connect_four_v3").refusal
