"""The one thread on which players think, for a limited time."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import Request

from sparring.errors import InputError
from sparring.kernel.interrupt import stopping_on

MAX_SECONDS = 60.0
_POLL_SECONDS = 0.1
Answer = TypeVar("Answer")


class Thinker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "thinker")
        self.closing = threading.Event()

    async def run(self, request: Request, work: Callable[[], Answer]) -> Answer:
        """The result of `work`, which is broken off if it takes too long or the page leaves."""
        stop = threading.Event()

        def think() -> Answer:
            try:
                if stop.is_set():
                    raise CancelledError
                with stopping_on(stop):
                    return work()
            except CancelledError:
                raise InputError(
                    f"the search was stopped at its limit of {MAX_SECONDS:g} s: lower the depth"
                ) from None

        answer = asyncio.wrap_future(self._thread.submit(think))
        deadline = time.monotonic() + MAX_SECONDS
        try:
            while not (await asyncio.wait([answer], timeout=_POLL_SECONDS))[0]:
                is_late = time.monotonic() > deadline or self.closing.is_set()
                if is_late or await request.is_disconnected():
                    stop.set()
            return answer.result()
        finally:
            stop.set()

    def close(self) -> None:
        self.closing.set()
        self._thread.shutdown(cancel_futures=True)
