"""Keeps other sites away from the server, and requests small."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_REQUEST_BYTES = 1_000_000
# Any port will do, so that a tunnel can bring the page to another machine's loopback.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
SERVER_HEADER = "sparring-server"
"""Identifies the server that a page was loaded from, so that a restart is noticed."""


def _refusal(method: str, headers: Headers, server: str) -> tuple[int, str] | None:
    host = headers.get("host", "")
    # Checking the host defeats DNS rebinding, where a site points its own name at this machine.
    if not _LOOPBACK.fullmatch(host):
        return 403, "this server answers only to 127.0.0.1 and localhost"
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
        return 403, "this server answers only to its own page"
    length = headers.get("content-length", "0")
    if "transfer-encoding" in headers or not length.isdecimal():
        return 411, "a request must state its length"
    if int(length) > MAX_REQUEST_BYTES:
        return 413, f"a request may have up to {MAX_REQUEST_BYTES:,} bytes"
    if method == "POST" and not headers.get("content-type", "").startswith("application/json"):
        return 415, "a request must be JSON"
    if headers.get(SERVER_HEADER, server) != server:
        return 409, "the server was restarted: reload the page"
    return None


class Guard:
    """ASGI middleware that refuses a request before its body is read."""

    def __init__(self, app: ASGIApp, server: str) -> None:
        self.app, self.server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_http = scope["type"] == "http"
        if is_http and (refusal := _refusal(scope["method"], Headers(scope=scope), self.server)):
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)
        else:
            await self.app(scope, receive, send)
