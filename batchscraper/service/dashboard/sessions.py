"""Browser sessions, and the refusal of requests that another site's page makes."""

import hmac
import secrets
import time

from fastapi import Request, Response

from batchscraper.operations.served.errors import RefusedError

_SECONDS = 30 * 86400
_MAX_SESSIONS = 1000


class SignedOutError(Exception):
    """The request has no session."""


class CrossSiteError(RefusedError):
    """A form was sent from somewhere other than the dashboard."""


class Sessions:
    """The browsers that have signed in. A cookie holds a random token, never the key."""

    def __init__(self, key: str) -> None:
        self._key = key.encode()
        self._ends: dict[str, float] = {}

    def is_key(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._key)

    def has(self, request: Request) -> bool:
        return self._ends.get(_token(request), 0) > time.time()

    def begin(self, request: Request, response: Response) -> None:
        self._ends.pop(_token(request), None)
        if len(self._ends) >= _MAX_SESSIONS:
            del self._ends[next(iter(self._ends))]
        self._ends[token := secrets.token_urlsafe(32)] = time.time() + _SECONDS
        # Behind a TLS proxy, only the Origin tells that the browser speaks HTTPS.
        is_secure = request.headers["origin"].startswith("https:")
        response.set_cookie(
            _cookie_name(request), token, _SECONDS, secure=is_secure, httponly=True, samesite="lax"
        )

    def end(self, request: Request, response: Response) -> None:
        self._ends.pop(_token(request), None)
        response.delete_cookie(_cookie_name(request), httponly=True)


def sessions_of(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions


async def require_session(request: Request) -> None:
    if not sessions_of(request).has(request):
        raise SignedOutError


async def require_own_page(request: Request) -> None:
    """Browsers name the Origin of every POST, and AccessMiddleware has refused a foreign one.

    SameSite alone would not do: to a cookie, another port of this host is the same site.
    """
    if request.method != "GET" and "origin" not in request.headers:
        raise CrossSiteError("origin_not_allowed", "This form was not sent from the dashboard.")


def _token(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, and two services on one host must not sign each other out."""
    return f"batchscraper_{request.scope['server'][1]}"
