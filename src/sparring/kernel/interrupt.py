"""Lets Ctrl-C end a kernel that may run for a long time."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_per_thread = threading.local()


@contextlib.contextmanager
def stopping_on(event: threading.Event) -> Iterator[None]:
    """Once `event` is set, `allow_interrupt` raises `CancelledError` on this thread.

    Only the main thread receives Ctrl-C, so it has to signal its workers.
    """
    outer, _per_thread.event = getattr(_per_thread, "event", None), event
    try:
        yield
    finally:
        _per_thread.event = outer


def check_interrupt() -> None:
    """As `allow_interrupt`, for Python code to call while it waits or works."""
    # Entering any Python function also runs the handlers of pending signals.
    event = getattr(_per_thread, "event", None)
    if event is not None and event.is_set():
        raise CancelledError


@intrinsic
def allow_interrupt(typingctx: Any) -> Any:
    """Raise in a kernel if its work is no longer wanted. It takes the GIL, so call it seldom."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        module = python.import_module(context.insert_const_string(builder.module, __name__))
        answer = cgutils.alloca_once_value(builder, python.get_null_object())
        with builder.if_then(cgutils.is_not_null(builder, module)):
            builder.store(python.call_method(module, check_interrupt.__name__), answer)
        result = builder.load(answer)
        python.decref(module)
        python.decref(result)
        python.gil_release(gil)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), generate
