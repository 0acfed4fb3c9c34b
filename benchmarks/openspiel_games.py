"""Every game of OpenSpiel's: 20 random games in `match`, replayed in OpenSpiel, or why not.

Run as `python -m benchmarks.openspiel_games`. It prints the tables of the OpenSpiel page.
"""

import collections
import dataclasses
import re

import open_spiel.python.games  # noqa: F401 (registers the games that are written in Python)
import pyspiel

import sparring
from sparring.arena.game_loop import make_loop
from sparring.arena.match import play_pairs
from sparring.arena.trajectory import Trajectory
from sparring.kernel.random import stream_key

GAMES = 20


def play_and_compare(game) -> tuple[float, int]:
    """Games a second, and how many games OpenSpiel does not end, at their last move, as we do."""
    wrong, agent = [], sparring.load_player(game, "random").agent

    def compare(pair: int, a_seat: int, played: Trajectory) -> None:
        state = game.spiel.new_initial_state()
        for action in game.format_position(played.positions[-1]).split(","):
            state.apply_action_with_legality_check(int(action))
        is_same = state.is_terminal() and abs(state.returns()[a_seat] - played.points) < 1e-6
        wrong.append(not is_same)

    result = sparring.match(game, "random", "random", games=GAMES, workers=1)
    # The same games again, this time watched.
    key, pairs = stream_key(0, "match"), range(GAMES // 2)
    again = play_pairs(make_loop(game), agent, agent, pairs, key=key, workers=1, onlooker=compare)
    assert len(wrong) == GAMES
    assert again.result() == dataclasses.replace(result, cpu_seconds=again.cpu_seconds)
    return GAMES / result.cpu_seconds, sum(wrong)


def main() -> None:
    refused = collections.defaultdict(list)
    print("| Game | Games a second | Results that differ |\n|---|---|---|")
    for name in sorted(pyspiel.registered_names()):
        try:
            game = sparring.load_game(f"openspiel:{name}")
        except sparring.InputError as error:
            reason = re.search(r"played: ([^.,]*)|needs parameters|$", str(error))
            refused[reason[1] or reason[0] or str(error)].append(name)
            continue
        speed, wrong = play_and_compare(game)
        print(f"| `{name}` | {speed:,.{int(speed < 10)}f} | {wrong} |", flush=True)
    print("\n| First reason | Games |\n|---|---|")
    for reason, names in sorted(refused.items()):
        print(f"| {reason} | {', '.join(f'`{name}`' for name in names)} |")


if __name__ == "__main__":
    main()
