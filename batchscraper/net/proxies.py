"""Which proxy a request goes through."""

from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies_environment

from batchscraper.model.errors import InputError
from batchscraper.model.option_types import proxy_url
from batchscraper.model.urls import origin_of

PROXY_AUTHORIZATION = b"Proxy-Authorization"


class Proxy(NamedTuple):
    """A proxy's address, and the value of Proxy-Authorization for it."""

    url: str  # without credentials
    authorization: str | None


class Proxies:
    """Chooses a URL's proxy: the `proxy` option, else the environment's. Loopback is direct."""

    def __init__(self, proxy: str | None) -> None:
        named = {"http": proxy, "https": proxy} if proxy else getproxies_environment()
        self._exempt = named.get("no", "").lower().replace(",", " ").split()
        self._by_scheme: dict[str, Proxy] = {
            scheme: _parse(scheme, named[scheme]) for scheme in ("http", "https") if scheme in named
        }

    def route(self, url: str) -> Proxy | None:
        if not self._by_scheme:
            return None
        parts = urlsplit(url)
        host = parts.hostname or ""
        if _is_loopback(host) or any(_covers(rule, host, parts.port) for rule in self._exempt):
            return None
        return self._by_scheme.get(parts.scheme)


def basic_authorization(url: str) -> str | None:
    """The Authorization value for the credentials written in a URL."""
    parts = urlsplit(url)
    if not parts.username and not parts.password:
        return None
    return (
        "Basic " + b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}")).decode()
    )


def _parse(scheme: str, text: str) -> Proxy:
    try:
        url = proxy_url(text)
    except ValueError as error:
        raise InputError(f"Bad {scheme.upper()}_PROXY: {error}.") from None
    return Proxy(origin_of(url), basic_authorization(url))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return f".{host}".endswith(".localhost")


def _covers(rule: str, host: str, port: int | None) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(rule, strict=False)
    domain = "." + rule.lstrip("*.")
    return rule == "*" or f".{host}".endswith(domain) or f".{host}:{port}".endswith(domain)
