"""A user's learner that breaks the interface is told how, and corrupts no figure."""

import pytest

import sparring


class Idle(sparring.Learner):
    method = "idle"
    default_steps = 2

    def start(self):
        return {"weights": self.task.initial_weights()}

    def advance(self, state, steps):
        state["weights"] += len(steps)
        return 0

    def champion(self, state):
        return state["weights"]


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"measure": lambda self, state: {"score": 1.0}}, "'score', a column that every run has"),
        (
            {"measure": lambda self, state: {"late": 1.0} if state["weights"].any() else {}},
            "'late' at step 2, but did not at step 0",
        ),
        ({"advance": lambda self, state, steps: None}, "advance must return the games it played"),
    ],
)
def test_a_slip_is_named(tmp_path, methods, cause):
    with pytest.raises(sparring.InputError, match=cause):
        sparring.train("numbers", type("Faulty", (Idle,), methods), out=tmp_path, workers=1)
