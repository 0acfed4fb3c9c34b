"""A run's metrics reach TensorBoard's files, once each."""

import struct

import numpy as np
import pytest

import sparring

Event = pytest.importorskip("tensorboardX.proto.event_pb2").Event


def scalars(folder, tag):
    """A record is its length, a checksum, an event, and another checksum."""
    for path in sorted(folder.iterdir()):
        data = path.read_bytes()
        while data:
            (size,) = struct.unpack_from("<Q", data)
            event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
            yield from ((event.step, v.simple_value) for v in event.summary.value if v.tag == tag)


def test_a_resumed_run_adds_only_its_new_rows(tmp_path):
    for games in (40, 60):
        sparring.train("tic-tac-toe", "td", out=tmp_path, games=games, sample_every=20, workers=1)
    metrics = sparring.open_run(tmp_path).metrics
    expected = np.column_stack([metrics["step"], metrics["td_error"]])[1:]
    assert np.allclose(list(scalars(tmp_path / "tensorboard", "td_error")), expected)
