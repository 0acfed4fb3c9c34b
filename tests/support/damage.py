"""What failing disks and careless copies do to a file."""

import json

import safetensors
import safetensors.numpy
from hypothesis import strategies as st


def rewrite(path, edit):
    """Call `edit(header, tensors)` on a model or a checkpoint, as another program would."""
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["sparring"])
    tensors = {name: array.copy() for name, array in safetensors.numpy.load_file(path).items()}
    edit(header, tensors)
    safetensors.numpy.save_file(tensors, path, metadata={"sparring": json.dumps(header)})


def drop_checksums(run):
    """Leave a run as the first release would have, so that its files may be edited."""
    rewrite(run / "checkpoint.safetensors", lambda h, _: [h.pop("checksum"), h.pop("checksums")])


@st.composite
def damaged(draw, data, other=None):
    """`data` cut short, or with a block zeroed, dropped, or overwritten from `other` or itself."""
    other = other or data
    # Headers are short and matter most, so half of the damage falls near the start.
    start = draw(st.integers(0, len(data) - 1) | st.integers(0, min(len(data) - 1, 600)))
    size = min(draw(st.sampled_from([1, 2, 7, 64, 512, 4096])), len(data) - start)
    source = draw(st.just(start) | st.integers(0, len(other) - 1))
    head, tail = data[:start], data[start + size :]
    block = other[source : source + size]
    return draw(
        st.sampled_from([head, head + bytes(size) + tail, head + tail, head + block + tail])
    )
