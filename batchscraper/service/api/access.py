"""Access control for every request: its Host and Origin, the API key, and its body's size."""

import hmac
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from batchscraper.service.api.problems import problem

MAX_BODY_BYTES = 50_000_000
_TOO_LARGE = f"The body is over {MAX_BODY_BYTES // 10**6} MB; send the items in several batches."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class AccessMiddleware:
    """ASGI middleware that makes those checks."""

    def __init__(
        self, app: ASGIApp, key: str, hosts: Iterable[str], needs_key: Callable[[str], bool]
    ) -> None:
        self._app, self._key, self._needs_key = app, key.encode(), needs_key
        self._hosts = {*_LOOPBACK, *(_host_name(host) or host for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(scope["path"], Headers(scope=scope)):
            await refusal(scope, receive, send)
        else:
            if scope["path"].startswith("/v1/"):
                # Bodies are JSON, whatever `curl -d` calls them. No web form can carry the key.
                MutableHeaders(scope=scope)["content-type"] = "application/json"
            await self._app(scope, _bounded(receive), send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        # A web page can point a name of its own at this machine, but cannot hide that name.
        host, origin = headers.get("host", ""), headers.get("origin")
        if _host_name(host) not in self._hosts:
            detail = f"The Host {host[:200]!a} is not this service's; see serve --allow-host."
            return problem(403, "host_not_allowed", detail)
        own = (f"http://{host}".lower(), f"https://{host}".lower())
        if origin is not None and origin.lower() not in own:
            detail = f"Pages of the Origin {origin[:200]!a} may not call this service."
            return problem(403, "origin_not_allowed", detail)
        if self._needs_key(path) and not self._has_key(headers.get("authorization", "")):
            detail = "Send the service's key, as the header 'Authorization: Bearer KEY'."
            return problem(401, "invalid_api_key", detail, headers={"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return problem(413, "body_too_large", _TOO_LARGE)
        return None

    def _has_key(self, authorization: str) -> bool:
        scheme, _, key = authorization.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(key.strip().encode(), self._key)


def _host_name(host: str) -> str | None:
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == host and "@" not in host else None


def _bounded(receive: Receive) -> Receive:
    """For a body that comes in chunks, with no length given."""
    size = 0

    async def bounded() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return bounded
