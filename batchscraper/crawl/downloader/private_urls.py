"""Keeps the URLs that middlewares choose out of rows, as a gateway's URL often holds a key."""

from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from batchscraper.model.urls import origin_of, without_credentials

# A shorter value turns up in other URLs by chance, so it counts only beside its name.
_MIN_KEY_LENGTH = 8


class PrivateUrl(NamedTuple):
    """What a middleware added to a URL, and the URL that rows show in its place."""

    shown: str
    origin: str | None  # if the middleware changed it
    parameters: frozenset[tuple[str, str]]

    @classmethod
    def between(cls, shown: str, chosen: str) -> "PrivateUrl | None":
        """None if the middleware only chose another path on the same origin."""
        origin = origin_of(chosen) if origin_of(chosen) != origin_of(shown) else None
        added = _parameters(chosen) - _parameters(shown)
        return cls(without_credentials(shown), origin, added) if origin or added else None

    def is_revealed_by(self, url: str) -> bool:
        """A server's redirect may repeat the key."""
        if origin_of(url) == self.origin or self.parameters & _parameters(url):
            return True
        text, known = unquote_plus(url), unquote_plus(self.shown)
        keys = (value for _, value in self.parameters if len(value) >= _MIN_KEY_LENGTH)
        return any(key in text and key not in known for key in keys)


def _parameters(url: str) -> frozenset[tuple[str, str]]:
    return frozenset(parse_qsl(urlsplit(url).query, keep_blank_values=True))
