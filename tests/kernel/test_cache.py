import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.damage import damaged

from sparring.kernel import cache
from sparring.kernel.compile import kernel

DAY = 24 * 3600


def triple(x: int) -> int:
    return 3 * x


def negate(x: int) -> int:
    return -x


def result_and_hits(function):
    """As a new process would find them."""
    compiled = kernel(function)
    return compiled(5), sum(compiled.stats.cache_hits.values())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARRING_CACHE", str(tmp_path))
    return tmp_path / "kernels"


def test_a_damaged_file_is_compiled_again_and_mended(folder):
    assert result_and_hits(triple) == (15, 0)
    (path,) = folder.iterdir()
    whole = path.read_bytes()

    @settings(max_examples=20)
    @given(st.data())
    def check(data):
        path.write_bytes(content := data.draw(damaged(whole)))
        assert result_and_hits(triple) == (15, content == whole)
        assert result_and_hits(triple) == (15, 1)

    check()


def test_one_kernels_file_cannot_pass_for_anothers(folder):
    result_and_hits(triple)
    (first,) = folder.iterdir()
    result_and_hits(negate)
    (second,) = set(folder.iterdir()) - {first}
    second.write_bytes(first.read_bytes())
    assert result_and_hits(negate) == (-5, 0)


def test_a_whole_file_that_cannot_be_loaded_is_compiled_again(folder):
    result_and_hits(triple)
    (path,) = folder.iterdir()
    payload = b"cmodule_that_is_gone\nname\n."
    path.write_bytes(cache._checksum(path, payload) + payload)
    assert result_and_hits(triple) == (15, 0)


def aged(path, days):
    if not path.exists():
        path.write_bytes(bytes(100))
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def test_compiling_prunes_idle_kernels_and_their_drafts_but_nothing_else(folder):
    folder.mkdir()
    kept = [aged(folder / ("a" * 32), 29), aged(folder / "notes.txt", 99)]
    gone = [aged(folder / ("b" * 32), 31), aged(folder / f".{'c' * 32}.0123abcd.part", 31)]
    result_and_hits(triple)
    assert [path.exists() for path in kept + gone] == [True, True, False, False]


def test_a_kernel_in_use_outlasts_newer_ones_when_the_cache_is_full(folder, monkeypatch):
    result_and_hits(triple)
    (used,) = folder.iterdir()
    aged(used, 99)
    newer, older = aged(folder / ("a" * 32), 1), aged(folder / ("b" * 32), 2)
    assert result_and_hits(triple) == (15, 1)
    monkeypatch.setattr(cache, "MAX_BYTES", used.stat().st_size + 150)
    cache.prune(folder)
    assert [path.exists() for path in (used, newer, older)] == [True, True, False]
