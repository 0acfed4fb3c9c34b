import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.kernel.bits import highest_bit, lowest_bit, popcount, reverse_bits, without_lowest
from sparring.kernel.compile import kernel
from sparring.kernel.memory import aligned_zeros, carve
from sparring.kernel.structs import Holder, Struct
from sparring.kernel.types import Floats, Ints, Scratch


class Shape(Struct):
    area: Callable[[Holder, float], float]


class Boxes(Shape):
    widths: Floats
    height: float
    is_flat: bool


@kernel
def _box_area(boxes: Boxes, scale: float) -> float:
    if boxes.is_flat:
        raise ValueError("flat")
    return scale * boxes.height * (boxes.widths[0] + boxes.widths[-1])


@kernel
def _doubled_area(shape: Shape) -> float:
    return shape.area(shape, 2.0)


@kernel
def _bit_facts(word: int, out: Ints) -> None:
    out[0], out[1], out[2] = popcount(word), lowest_bit(word), highest_bit(word)
    out[3], out[4] = without_lowest(word), reverse_bits(word)


@kernel
def _left_after(count: int, scratch: Scratch) -> int:
    return len(carve(scratch, (count,), np.float32)[1])


def boxes(**changes):
    fields = {"area": _box_area, "widths": np.float32([1, 9, 2]), "height": 0.5, "is_flat": False}
    return Boxes(**fields | changes)


def test_a_kernel_calls_through_a_struct_that_it_knows_only_by_its_base():
    assert _doubled_area(boxes()) == 3.0


def test_an_exception_crosses_an_indirect_call():
    with pytest.raises(ValueError, match="flat"):
        _doubled_area(boxes(is_flat=True))


@pytest.mark.parametrize(
    "changes",
    [{"widths": np.ones(3)}, {"widths": np.ones(6, np.float32)[::2]}, {"area": _left_after}],
)
def test_a_struct_refuses_a_field_of_another_type(changes):
    with pytest.raises(TypeError, match="must be"):
        boxes(**changes)


def test_a_kernel_refuses_an_array_of_another_type():
    with pytest.raises(TypeError):
        _bit_facts(1, np.zeros(5, np.int32))


@pytest.mark.parametrize("word", [0, 1, 0b101000, 2**62 + 2**7, 2**63, 2**64 - 1])
def test_bit_operations_equal_python_arithmetic(word):
    out, bits = np.empty(5, np.int64), f"{word:064b}"
    _bit_facts(word - 2**64 * (word >= 2**63), out)
    assert out[:3].tolist() == [
        bits.count("1"),
        (bits[::-1] + "1").index("1"),
        word.bit_length() - 1,
    ]
    assert out[3:].view(np.uint64).tolist() == [word & (word - 1), int(bits[::-1], 2)]


def test_carving_keeps_to_cache_lines_and_never_overruns():
    scratch = aligned_zeros((256,), np.uint8)
    assert scratch.ctypes.data % 64 == 0
    assert [_left_after(count, scratch) for count in (0, 1, 17, 64)] == [256, 192, 128, 0]
    with pytest.raises(MemoryError):
        _left_after(65, scratch)


def test_the_cache_serves_a_kernel_until_a_file_that_it_depends_on_changes(tmp_path):
    package = shutil.copytree(Path(sparring.__file__).parent, tmp_path / "sparring")
    (package / "inner.py").write_text("STEP = 1\n")
    (package / "middle.py").write_text("from sparring.inner import STEP\n")
    (package / "outer.py").write_text(
        "from sparring.kernel.compile import kernel\nfrom sparring.middle import STEP\n"
        "@kernel\ndef add(x: int) -> int:\n    return x + STEP\n"
        "print(add(10), sum(add.stats.cache_hits.values()))\n"
    )

    def result_and_hits():
        command = [sys.executable, "-B", "-c", "import sparring.outer"]
        environment = os.environ | {"SPARRING_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [result_and_hits(), result_and_hits()] == [["11", "0"], ["11", "1"]]
    (package / "inner.py").write_text("STEP = 20\n")
    assert result_and_hits() == ["30", "0"]
