"""The root of Danihelka and others (2022), "Policy improvement by planning with Gumbel".

It samples a few moves from the policy without replacement, shares the simulations among them by
sequential halving, and gives a policy that is better than the model's even after very few. Below
the root it is the usual PUCT. Unlike the paper's, the tree also proves results.
"""

import math

import numpy as np

from sparring.games.game import Game
from sparring.games.past import Line
from sparring.games.rules import Rules
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw, uniform
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import highest
from sparring.players.player import nothing_to_learn
from sparring.players.reporting import POLICY, VALUE, ReportingMover
from sparring.search.mcts import Calibration, TreeSearcher, open_root, simulate, tree_agent
from sparring.search.searcher import take_best
from sparring.search.state import UNLIMITED, follow, new_state
from sparring.search.tree import OPEN, Tree, new_tree, state_of

MAX_SIMULATIONS = 1000
_MOST_CONSIDERED = 16
_C_VISIT, _C_SCALE = 50, 0.1
"""The constants of equation 8, for values from -1 to 1."""
_LEAST_PRIOR = 1e-12


class _Gumbel(ReportingMover):
    searcher: TreeSearcher
    simulations: int


@inline
def _complete(tree: Tree, values: Doubles, merits: Doubles) -> None:
    """Write each move's value, and its logit plus σ of that: equations 8, 10 and 33."""
    visits, most, known, weight, guess = 0, 0, 0.0, 0.0, 0.0
    for index in range(len(values)):
        edge, prior = 1 + index, max(tree.priors[1 + index], _LEAST_PRIOR)
        values[index], merits[index] = max(tree.values[edge], -1), math.log(prior)
        visits, most = visits + tree.visits[edge], max(most, tree.visits[edge])
        guess += prior * values[index]
        if tree.visits[edge]:
            known, weight = known + prior * values[index], weight + prior
    mixed = (guess + visits * known / weight) / (1 + visits) if visits else guess
    for index in range(len(values)):
        if not tree.visits[1 + index] and state_of(tree, 1 + index) == OPEN:
            values[index] = mixed
        merits[index] += (_C_VISIT + most) * _C_SCALE * values[index]


@kernel
def _choose_and_report(
    agent: _Gumbel, rules: Rules, line: Line, position: Position, children: Positions, key: int,
    findings: Floats, scratch: Scratch,
) -> int:  # fmt: skip
    searcher, count = agent.searcher, len(children)
    numbers, scratch = carve(scratch, (4, count), np.float64)
    noise, values, merits, order = numbers[0], numbers[1], numbers[2], numbers[3]
    kept, scratch = carve(scratch, (count,), np.int64)
    state, scratch = new_state(rules, UNLIMITED, UNLIMITED, scratch)
    follow(state, line)
    memory, scratch = carve(scratch, (searcher.tree_bytes,), np.uint8)
    tree = new_tree(rules, position, children, False, searcher.edges_a_node, 0, memory)
    open_root(searcher, state, tree, scratch)
    for index in range(count):
        noise[index] = -math.log(-math.log(max(uniform(key, index), _LEAST_PRIOR)))
        kept[index] = index
    considered = min(count, _MOST_CONSIDERED, max(2, agent.simulations // 2))
    halvings, left, alive = math.ceil(math.log2(considered)), agent.simulations, count
    while True:  # Algorithm 2
        _complete(tree, values, merits)
        order[:] = -np.inf
        for index in kept[:alive]:
            order[index] = noise[index] + merits[index]
        for place in range(considered):
            kept[place] = take_best(order)
        if not left:
            break
        for index in kept[:considered]:
            for _ in range(min(left, max(1, agent.simulations // (halvings * considered)))):
                left -= 1
                simulate(searcher, state, tree, 1 + index, draw(key, -left - 1), scratch)
        alive, considered = considered, max(2, considered // 2)
    top, total, findings[VALUE] = highest(merits), 0.0, 0
    for index in range(count):
        merits[index] = math.exp(merits[index] - top)
        total += merits[index]
    for index in range(count):
        findings[POLICY + index] = merits[index] / total
        findings[VALUE] += findings[POLICY + index] * values[index]
    return int(kept[0])


@kernel
def _choose(
    agent: _Gumbel, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    findings, scratch = carve(scratch, (POLICY + len(children),), np.float32)
    return agent.choose_and_report(agent, rules, line, position, children, key, findings, scratch)


def gumbel_agent(game: Game, scorer: Scorer, simulations: int) -> ReportingMover:
    """`scorer` has a policy, and the tanh of its value is the expected result."""
    calibration = Calibration(trust=1, moves=game.rules.max_moves)
    return _Gumbel(
        load=nothing_to_learn,
        fresh_luck=False,
        choose=_choose,
        choose_and_report=_choose_and_report,
        searcher=tree_agent(game, scorer, calibration),
        simulations=simulations,
    )
