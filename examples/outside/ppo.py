"""Diagnoses Stable-Baselines3's PPO on PettingZoo's Connect Four: `python ppo.py FOLDER`.

It needs `pip install stable-baselines3 pettingzoo pygame`, and takes a few minutes.
"""

import copy
import sys
from pathlib import Path

import gymnasium
import numpy as np
import torch
from pettingzoo.classic import connect_four_v3
from pettingzoo.utils.env_logger import EnvLogger
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor

import sparring

GAME = Path(__file__).parents[1] / "connect_four.py"


def logits(network, planes):
    with torch.no_grad():
        return network(torch.as_tensor(planes, dtype=torch.float32).ravel()).numpy()


class SelfPlay(gymnasium.Env):
    """One seat of the game, drawn at random. The learner's own policy plays the other."""

    observation_space = gymnasium.spaces.Box(0, 1, (6 * 7 * 2,))
    action_space = gymnasium.spaces.Discrete(7)

    def __init__(self):
        self.table, self.network = connect_four_v3.env(), None

    def _seen(self):
        return self.table.observe(self.seat)["observation"].ravel().astype(np.float32)

    def _let_the_other_move(self):
        seen, _, is_over, _, _ = self.table.last()
        if not is_over and self.table.agent_selection != self.seat:
            draws = logits(self.network, seen["observation"]) + self.np_random.gumbel(size=7)
            self.table.step(int(np.where(seen["action_mask"], draws, -np.inf).argmax()))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.table.reset()
        self.seat = self.table.agents[self.np_random.integers(2)]
        self._let_the_other_move()
        return self._seen(), {}

    def step(self, action):
        self.table.step(int(action))  # a move in a full column loses
        self._let_the_other_move()
        reward, is_over = self.table.rewards[self.seat], self.table.terminations[self.seat]
        return self._seen(), float(reward), is_over, False, {}


def as_player(network):
    """A checkpoint: a function that plays the policy's likeliest legal move."""
    network = copy.deepcopy(network)

    def choose(board, player, moves):
        planes = np.stack([board == player, board == -player], axis=-1)
        return max(moves, key=logits(network, planes).__getitem__)

    return choose


if __name__ == "__main__":
    folder, world = Path(sys.argv[1]), SelfPlay()
    torch.set_num_threads(1)
    EnvLogger.suppress_output()  # it would warn of each move in a full column
    learner = PPO("MlpPolicy", Monitor(world), seed=0)
    learner.set_logger(configure(str(folder), ["csv"]))
    policy = learner.policy
    world.network = torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
    checkpoints = [as_player(world.network)]
    for _ in range(4):
        learner.learn(25_000, reset_num_timesteps=False)
        checkpoints.append(as_player(world.network))
    log = folder / "progress.csv"
    files = sparring.write_run_report(
        checkpoints, game=GAME, metrics=log, seconds=60, workers=1, out=folder
    )
    print(f"Report: {files.report}")
