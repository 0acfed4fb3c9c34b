"""A kind of model that lives in this one file plays, is saved, and learns in both ways."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import sparring
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import Cells, FloatRows, Floats, Position, Positions, Scratch
from sparring.models.architecture import Evaluator
from sparring.models.scorer import Scorer
from sparring.models.trainable import Trainable

SQUARES, VALUES = 64, 3


class SquareScorer(Scorer):
    encode: Callable[[Positions, Cells], None]
    weights: Floats


class TrainableSquares(Trainable):
    scorer: SquareScorer


@kernel
def load(scorer: SquareScorer, weights: Floats) -> None:
    for index in range(len(weights)):
        scorer.weights[index] = weights[index]


@kernel
def score(
    scorer: SquareScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    cells, _ = carve(scratch, (len(children), SQUARES), np.uint8)
    scorer.encode(children, cells)
    for row in range(len(cells)):
        values[row] = 0
        for square in range(SQUARES):
            values[row] += scorer.weights[VALUES * square + cells[row, square]]


@kernel
def forward(
    model: TrainableSquares,
    positions: Positions,
    outputs: FloatRows,
    sizes: Floats,
    scratch: Scratch,
) -> None:
    model.scorer.outputs(model.scorer, positions[0], positions, outputs, scratch)


@kernel
def backward(
    model: TrainableSquares,
    positions: Positions,
    slopes: FloatRows,
    gradient: Floats,
    scratch: Scratch,
) -> None:
    cells, _ = carve(scratch, (len(positions), SQUARES), np.uint8)
    model.scorer.encode(positions, cells)
    for row in range(len(cells)):
        for square in range(SQUARES):
            gradient[VALUES * square + cells[row, square]] += slopes[row, 0]


@dataclass(frozen=True, eq=False)
class Squares(Evaluator):
    """A weight for each state of each of Othello's squares."""

    kind = "squares"

    def shapes(self):
        return {"weight": (SQUARES, VALUES)}

    def new_scorer(self):
        return SquareScorer(
            viewpoint=self.encoding.viewpoint,
            score=score,
            load=load,
            encode=self.encoding.encode,
            weights=np.zeros(self.n_weights, np.float32),
        )

    def new_trainable(self, *, few_examples=False):
        scorer = self.new_scorer()
        return TrainableSquares(
            scorer=scorer, parameters=scorer.weights, forward=forward, backward=backward
        )


def test_td_teaches_it_to_beat_a_search(tmp_path):
    options = {"model": "squares", "encoding": "raw", "rate_games": 2}
    run = sparring.train("othello", "td", out=tmp_path, games=5000, **options)
    assert sparring.load_model(tmp_path).weights_sha256 == run.weights_sha256
    assert sparring.match("othello", tmp_path, "discs@2", openings=4).interval[0] > 0.6


def test_it_learns_the_moves_of_a_teacher(tmp_path):
    options = {"model": "squares", "encoding": "raw", "label": "moves", "epochs": 4}
    result = sparring.fit("othello", games=400, out=tmp_path / "pupil", **options)
    assert result.move_match > 0.6 > 0.25 > result.move_match_by_chance
    assert sparring.load_model(tmp_path / "pupil").architecture.kind == "squares"
