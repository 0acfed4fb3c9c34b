"""Generated rules give what CPython gives. `benchmarks.generated_rules` tries far more of them."""

import inspect
import os
from collections import Counter
from random import Random

import numpy as np
import pytest
from support.rule_programs import trial
from support.rule_programs.generator import TEMPLATES, generate
from support.rule_programs.probe import Probe
from support.rule_programs.program import Program
from support.rule_programs.templates import OPERANDS, OPERATORS
from support.rule_programs.witness import Witness

from sparring.gamefile.compiler.arithmetic import NUMPY_CLASSES
from sparring.gamefile.compiler.operators import SYMBOLS
from sparring.gamefile.compiler.primitives import CALLS, MODELS

PROGRAMS = 32


@pytest.fixture(scope="module")
def examiner():
    with trial.Examiner() as examiner:
        yield examiner


@pytest.fixture(scope="module")
def witness():
    """It has seen each template run, and a value of each kind of operand."""
    witness, random = Witness(), Random(0)
    for template in [*TEMPLATES, *(f"${kind}.__class__" for kind in OPERANDS * 12)]:
        if (probe := Probe(random)).add(template, 12, least=1):
            witness.run("\n".join(probe.lines))
    return witness


def test_generated_rules_give_what_cpython_gives(examiner):
    counts = Counter()
    for number in range(PROGRAMS):
        result = examiner(examiner.call(generate, 0, number))
        assert not result.differences, "\n".join([result.program.text, *result.differences])
        counts += result.counts
    # A compiler that refused or failed everything would never differ.
    assert counts["compiled"] >= 0.75 * PROGRAMS
    assert counts["answered"] >= 4 * counts["left"]


def test_every_function_that_compiles_is_generated(witness):
    assert list(CALLS.keys() - witness.called) == []


def test_every_method_that_compiles_is_generated(witness):
    indexing = "__getitem__", "__setitem__", "__delitem__"
    wanted = {
        (cls, name)
        for cls, model in MODELS.items()
        for name in [*dir(model), *inspect.get_annotations(model)]
        if hasattr(cls, name) and (name[0] != "_" or name in indexing)
    }
    assert sorted(f"{cls.__name__}.{name}" for cls, name in wanted - witness.used) == []


def test_every_operator_meets_every_pair_of_classes(witness):
    """The generator deals out all of `OPERANDS` × `OPERATORS` × `OPERANDS`."""
    operands = {cls for cls, name in witness.used if name == "__class__"}
    unpaired = {cls.__name__ for cls in {bool, int, float, *NUMPY_CLASSES, *MODELS} - operands}
    assert unpaired == {"object", "slice", "flatiter", "generator", "Suspended"}
    assert set(SYMBOLS.values()) - set(OPERATORS) == {"@"}  # which is always refused


@pytest.mark.parametrize(
    "fault",
    [
        "see(log, board[board[0, 0] - 2, 1])",
        "board[1, 0] = board[0, 0] / 2",
        "see(log, board[1, 0] // (board[0, 0] - 1))",
    ],
)
def test_a_fault_that_numpy_lets_pass_is_left_to_python(examiner, fault):
    counts = examiner(Program({1: fault}, writes=True)).counts
    assert counts["compiled"] and not counts["answered"]


@pytest.mark.parametrize("meant", ["see(log, np.int64(board[1, 0] + 1))", "see(log, [][0])"])
def test_another_answer_is_a_difference(monkeypatch, meant):
    game, _ = trial.compiled(Program({1: "see(log, board[1, 0])"}))
    monkeypatch.setattr(trial, "compiled", lambda program: (game, None))
    assert trial.examine(Program({1: meant})).differences


def test_the_examiner_outlives_its_process(examiner):
    assert examiner.call(os._exit, 1) is None
    assert examiner.call(np.sign, -3) == -1
