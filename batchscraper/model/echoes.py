"""Masks the secrets that a server sends back, before its response is stored."""

import html
import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus

MASK = "***"

# A page has short values, plain words and small numbers by chance, and must keep them.
_MIN_LENGTH = 6
_ORDINARY = re.compile(r"[^\W\d_]{,15}|\d{,11}")
_KEY_NAME = re.compile(r"auth|key|token|secret|pass|sess|sid|jwt|sign|csrf|xsrf|cred", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.%~-]{16,}")


class Scrubber:
    """Replaces secrets, as they are or as HTML, JSON or a URL would escape them."""

    def __init__(self, secrets: Iterable[str], always: Iterable[str] = ()) -> None:
        masked = [*filter(is_distinctive, secrets), *always]
        forms = {form for secret in masked for form in _forms(secret)}
        self._forms = sorted(forms, key=len, reverse=True)  # one may be part of another

    def __bool__(self) -> bool:
        return bool(self._forms)

    def text(self, text: str, known: str = "") -> str:
        """What is in `known`, such as the listed URL, is shown anyway and stays."""
        for form in self._forms:
            if form not in known:
                text = text.replace(form, MASK)
        return text

    def body(self, body: bytes) -> bytes:
        keeps_offsets = body.startswith(b"%PDF")
        for form in self._forms:
            secret = form.encode(errors="replace")
            body = body.replace(secret, b"*" * len(secret) if keeps_offsets else MASK.encode())
        return body


def secrets_in_header(name: str, value: str) -> Iterator[str]:
    """The keys in a request header. A setting such as `X-Region: eu-west-1` is none."""
    if name.lower() == "cookie":
        for cookie in value.split(";"):
            cookie_name, _, cookie_value = cookie.partition("=")
            if _is_key(cookie_name, cookie_value := cookie_value.strip(' "')):
                yield cookie_value
    elif _is_key(name, value):
        scheme, _, credentials = value.partition(" ")
        yield from (value, credentials.strip())
        if scheme.lower() == "basic":
            with suppress(ValueError):
                yield from secrets_in_login(*b64decode(credentials).decode().split(":", 1))


def secrets_in_login(user: str, password: str = "") -> Iterator[str]:
    """Without a real password, the user name is the key."""
    yield user if password in ("", "x", "X", "x-oauth-basic") else password
    if password:
        yield f"{user}:{password}"


def _is_key(name: str, value: str) -> bool:
    return bool(_KEY_NAME.search(name) or _RANDOM.fullmatch(value))


def is_distinctive(secret: str) -> bool:
    return len(secret) >= _MIN_LENGTH and not _ORDINARY.fullmatch(secret)


def _forms(secret: str) -> Iterator[str]:
    in_json, in_html = json.dumps(secret)[1:-1], html.escape(secret)
    yield from (secret, in_json, in_json.replace("/", "\\/"))
    yield from (in_html, in_html.replace("&#x27;", "&#39;"), html.escape(secret, quote=False))
    yield in_html.replace("/", "&#x2F;").replace("=", "&#x3D;")
    raw = secret.encode(errors="replace")
    for escaped in (quote(raw), quote(raw, safe=""), quote_plus(raw)):
        yield escaped
        yield re.sub("%..", lambda escape: escape[0].lower(), escaped)
