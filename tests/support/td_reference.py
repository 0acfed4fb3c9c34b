"""TD(λ) the slow way: dense inputs, double precision, and no shared code but the encodings."""

import numpy as np

from sparring.games.encoding import Viewpoint

ACTIVATIONS = {
    "logistic": (lambda x: 1 / (1 + np.exp(-x)), lambda y: y * (1 - y)),
    "tanh": (np.tanh, lambda y: 1 - y * y),
    "relu": (lambda x: np.maximum(x, 0), lambda y: y > 0),
}


def network(architecture, weights, position):
    """The outputs, and a function from their errors to the step of each weight."""
    tensors, depth = architecture.tensors(weights), len(architecture.hidden)
    function, slope = ACTIVATIONS[architecture.activation]
    layers = [architecture.encoding.inputs(position[None])[0].astype(float)]
    for n in range(depth):
        layers.append(
            function(layers[-1] @ tensors[f"hidden{n}.weight"] + tensors[f"hidden{n}.bias"])
        )
    top = tensors["output.weight"].reshape(len(layers[-1]), -1)

    def step(error):
        parts = {"output.weight": np.outer(layers[-1], error), "output.bias": error}
        error = top @ error
        for n in reversed(range(depth)):
            error = error * slope(layers[n + 1])
            parts |= {f"hidden{n}.weight": np.outer(layers[n], error), f"hidden{n}.bias": error}
            error = tensors[f"hidden{n}.weight"] @ error
        return np.concatenate([parts[name].ravel() for name in tensors])

    return layers[-1] @ top + tensors.get("output.bias", 0), step


def linear(architecture, weights, position):
    inputs = np.append(architecture.encoding.inputs(position[None])[0], [1.0])[: len(weights)]
    return np.array([inputs @ weights]), lambda error: error * inputs / max(1, inputs @ inputs)


def ntuple(architecture, weights, position):
    cells = architecture.encoding.cells
    values = architecture.encoding.cell_values(position[None])[0][[cell.byte for cell in cells]]
    occupied = np.count_nonzero(values[: architecture.board_cells])
    phase = sum(start <= occupied for start in architecture.phases) - 1
    counts, first = np.zeros(len(weights)), phase * sum(architecture.table_sizes)
    for placements, size in zip(architecture.placements, architecture.table_sizes, strict=True):
        for placement in placements:
            digits = [len(cells[cell].inputs) for cell in placement]
            counts[first + np.ravel_multi_index(values[list(placement)], digits)] += 1
        first += size
    return np.array([counts @ weights]), lambda error: error * counts / counts.sum()


class SlowTD:
    """Holds values as the first seat sees them."""

    def __init__(self, game, architecture, weights, settings):
        self.game, self.architecture, self.settings = game, architecture, settings
        self.weights = weights.astype(float)
        self.mean, self.square, self.steps = 0, 0, 0
        self.model = {"mlp": network, "linear": linear, "ntuple": ntuple}[architecture.kind]

    def turn(self, values, position):
        """Between the model's view of `position` and the first seat's, in either direction."""
        viewpoint = self.architecture.encoding.viewpoint
        if (1 - position[-1] if viewpoint == Viewpoint.WAITING else viewpoint) == 0:
            return values
        return values[::-1] if len(values) > 1 else -values

    def estimate(self, position):
        outputs, step = self.model(self.architecture, self.weights, position)
        if self.settings.predict == "outcomes":
            outputs = np.exp(outputs) / np.exp(outputs).sum()
        outputs = np.tanh(outputs) if self.settings.predict == "wins" else outputs
        return self.turn(outputs, position), step

    def value(self, position):
        points = self.game.outcome(position)
        if points is None:
            return self.estimate(position)[0]
        points, margin = -points if position[-1] else points, self.settings.margin
        if self.settings.predict == "outcomes":
            return 1.0 * (np.array(self.architecture.outcomes) == points)
        if self.settings.predict == "wins":
            points = np.tanh(points / margin) if margin else np.sign(points)
        return np.array([points])

    def before_the_roll(self, position):
        best = min if position[-1] else max
        return sum(
            chance * best(self.value(child)[0] for child in self.game.children(position, roll))
            for roll, chance in enumerate(self.game.chances(position))
        )

    def learn(self, games, rate, trace_decay):
        """Each game is a list of (position, the child that the player chose, the one played)."""
        self.step(sum(self.returns(plies, rate, trace_decay) for plies in games), rate)

    def returns(self, plies, rate, trace_decay, weight=1):
        gathered, target = 0, None
        for position, chosen, played in reversed(plies):
            if target is None or not np.array_equal(chosen, played):
                target = self.value(chosen)
            if getattr(self.settings, "average_rolls", False):
                target = target - self.value(chosen) + self.before_the_roll(position)
            target = target * (getattr(self.settings, "discount", None) or 1)
            estimate, step = self.estimate(position)
            change = step(self.turn(target, position) - self.turn(estimate, position))
            gathered += self.gather(weight * change, rate)
            target = trace_decay * target + (1 - trace_decay) * estimate
        return gathered

    def gather(self, change, rate):
        if self.settings.optimizer == "sgd":
            self.weights += rate * change
        return change

    def step(self, gathered, rate):
        if self.settings.optimizer == "adam":
            self.steps += 1
            self.mean = 0.9 * self.mean + 0.1 * gathered
            self.square = 0.999 * self.square + 0.001 * gathered**2
            size = rate * np.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
            self.weights += size * self.mean / (np.sqrt(self.square) + 1e-4)
