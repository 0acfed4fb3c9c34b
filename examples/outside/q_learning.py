"""Diagnoses OpenSpiel's tabular Q-learner at tic-tac-toe: `python q_learning.py EPSILON`."""

import copy
import sys

import numpy as np
from open_spiel.python import rl_environment, rl_tools
from open_spiel.python.algorithms.tabular_qlearner import QLearner

import sparring


def as_player(agents):
    """A checkpoint: a function that picks the move with the highest value in today's tables."""
    tables = [copy.deepcopy(agent._q_values) for agent in agents]

    def choose(state, player, moves):
        seat = state.current_player()
        values = tables[seat][str(state.observation_tensor(seat))]
        return max(moves, key=values.__getitem__)

    return choose


def train(epsilon, games=25_000, checkpoints=5):
    np.random.seed(0)  # the learner draws from NumPy's global generator
    world = rl_environment.Environment(
        "tic_tac_toe", observation_type=rl_environment.ObservationType.OBSERVATION
    )
    agents = [
        QLearner(seat, 9, epsilon_schedule=rl_tools.ConstantSchedule(epsilon)) for seat in (0, 1)
    ]
    players = [as_player(agents)]
    for _ in range(checkpoints - 1):
        for _ in range(games // (checkpoints - 1)):
            step = world.reset()
            while not step.last():
                step = world.step([agents[step.current_player()].step(step).action])
            for agent in agents:
                agent.step(step)
        players.append(as_player(agents))
    return players


if __name__ == "__main__":
    checkpoints = train(float(sys.argv[1]))
    diagnosis = sparring.diagnose_run(checkpoints, game="openspiel:tic_tac_toe", seconds=120)
    print(diagnosis.conclusion)
    for finding in diagnosis.findings:
        if finding.detected:
            print(f"\n{finding.name}: {finding.evidence}")
    doubtful = [finding.name for finding in diagnosis.findings if finding.verdict == "cannot tell"]
    print(f"\nCannot tell: {', '.join(doubtful) or 'none'}")
