"""A run's metrics as events that TensorBoard draws live, given the extra `tensorboard`."""

import contextlib
import importlib.util
import math
import time
from pathlib import Path

from sparring.runs.metrics import Metrics

TENSORBOARD = "tensorboard"


class LiveCurves:
    """`metrics.csv` is the record. These are copies, which nothing here reads."""

    def __init__(self, run: Path, rows: int) -> None:
        """`rows` counts the rows already saved. They are written too if the run has no curves."""
        self._folder, self._events = (run / TENSORBOARD).absolute(), None
        self._written = rows if self._folder.exists() else 0
        self._is_on = importlib.util.find_spec("tensorboardX") is not None

    def add(self, metrics: Metrics) -> None:
        """Write the rows that are new. Call it once they are saved, so that none is taken back."""
        rows, self._written = metrics.rows[self._written :], len(metrics.rows)
        if not (self._is_on and rows):
            return
        # The usual `SummaryWriter` writes on a thread, where a full disk would go unseen.
        from tensorboardX.event_file_writer import EventsWriter
        from tensorboardX.proto.event_pb2 import Event
        from tensorboardX.summary import scalar

        self._folder.mkdir(exist_ok=True)
        events = self._events = self._events or EventsWriter(
            str(self._folder / "events"), f".{self._written:09}"
        )
        for row in rows:
            cells = zip(metrics.columns, row, strict=True)
            numbers = {name: float(cell) for name, cell in cells if cell}
            step = int(numbers.pop("step"))
            for name, value in numbers.items():
                if math.isfinite(value):
                    summary = scalar(name, value)
                    events.write_event(Event(wall_time=time.time(), step=step, summary=summary))
        events.flush()

    def close(self) -> None:
        if self._events:
            with contextlib.suppress(OSError):  # `add` has raised it already
                self._events.close()
