"""Resolves the links that need no URL parser, which are most of a page's."""

import re
from functools import lru_cache

# Parsers check punycode, and rewrite the other spellings of an IP address.
_NAME = r"(?:(?!xn--)[a-z\d-]{1,63}+\.)*+[a-z]{1,63}+"
_OCTET = r"(?:1\d\d|[1-9]?\d)"
_ORIGIN = rf"https?://(?:{_NAME}|(?:{_OCTET}\.){{3}}{_OCTET})(?::[1-9]\d{{3}})?(?![^/])"
# Nothing in it is escaped, removed or normalised: no dot segments, and no empty parts.
_PATH = r"(?=/)(?:/[\w~+,=-][\w~+,=.-]*+)*+/?(?:\?[\w~+,=.&%/:-]++)?(?:#[\w-]++)?"
_PLAIN_ORIGIN = re.compile(_ORIGIN, re.ASCII)
_PLAIN_LINK = re.compile(rf"({_ORIGIN})?{_PATH}", re.ASCII)


def join_plain(base_url: str, reference: str) -> str | None:
    """The absolute URL, if the reference is a plain URL or a plain path from the root."""
    if not (link := _PLAIN_LINK.fullmatch(reference)):
        return None
    if link[1]:
        return reference
    origin = _origin(base_url)
    return origin and origin + reference


@lru_cache(maxsize=1)
def _origin(url: str) -> str | None:
    origin = _PLAIN_ORIGIN.match(url)
    return origin[0] if origin else None
