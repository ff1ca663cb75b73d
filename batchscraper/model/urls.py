"""URL parsing: the URL to fetch for an entry, and the normalized form that finds duplicates."""

import re
from functools import lru_cache
from hashlib import sha256
from ipaddress import ip_address
from socket import inet_aton, inet_ntoa
from typing import NamedTuple
from urllib.parse import quote_from_bytes, urlsplit

import idna
from ada_url import join_url, normalize_url
from w3lib.url import canonicalize_url, safe_url_string

from batchscraper.model.limits import MAX_URL_BYTES
from batchscraper.model.outcomes import PageError, rejected

DEFAULT_PORTS = {"http": 80, "https": 443}

_ANY_SITE = "http://site"
_WRAPPING = " \t\r\n\xa0\u200b\u200e\u200f\u2028\u202f\u3000\ufeff"
_QUOTES = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’", "„": "“", "«": "»", "`": "`"}
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BEFORE_PATH = re.compile(r"[^/]*//[^/?]*/?")
_PLAIN = re.compile(
    r"((https?)://([a-z0-9.-]++)(?::([1-9]\d{0,4}))?(?:/(?!\.)[\w.~-]*+)++)(?:\?([\w.~=&-]++))?",
    re.ASCII,
)
_PLAIN_ORIGIN = re.compile(r"https?://[a-z0-9.:-]++(?=/)")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_NUMERIC_HOST = re.compile(r"(?:.*\.)?(?:\d+|0x[0-9a-f]*)\.?")
_SECOND_URL = re.compile(r"\s[,;|]?https?://", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_TRACKING = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|srsltid|fbclid|msclkid|yclid|twclid"
    r"|ttclid|igshid|mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|_ga|_gl",
    re.IGNORECASE,
)
_ANCHOR = re.compile(r"(?::~:.*|[^/!=?]*)", re.DOTALL)
# The user name may hold an @. The password may hold a slash, unless a port could end there.
_PASSWORD = re.compile(
    r"(^\W*+|//)(?!mailto:)([^\s/:?#]*+):(?!//|\s|\d+[?#])"
    r"(?:[^/]*@|(?<!http:)(?<!https:)(?!\d*/|[\da-f:.]*\])[^\s@]{1,256}@)",
    re.IGNORECASE,
)
# With no password, or one that services ask for as a filler, the user name is a token.
_TOKEN = re.compile(
    r"""(https?://)[^\s/?#:"<>]+(?::(?:x|x-oauth-basic)?)?@(?![^\s/?#]*@)""", re.IGNORECASE
)


class Target(NamedTuple):
    """A valid URL to fetch, with its host and its normalized form."""

    url: str  # what is fetched: the entry as a browser would send it (WHATWG)
    host: str
    normalized: str
    scheme_guessed: bool

    @property
    def hash(self) -> str:
        return sha256(self.normalized.encode()).hexdigest()


def parse_target(written: str) -> Target:
    """Raises PageError (rejected, invalid_url) for text that is no http or https URL."""
    text = unwrap(written)
    if len(text) > MAX_URL_BYTES or len(text.encode(errors="replace")) > MAX_URL_BYTES:
        raise _invalid(f"is longer than {MAX_URL_BYTES} bytes")
    if not text:
        raise _invalid("is empty")
    if _UNPRINTABLE.search(text):
        raise _invalid("holds a control character")
    if _SECOND_URL.search(text):
        raise _invalid("holds several URLs")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in DEFAULT_PORTS:
        raise _invalid("is not an http or https URL")
    try:
        if not scheme:
            return _target("https://" + text.removeprefix("//"), scheme_guessed=True)
        return _plain_target(text) or _target(text, scheme_guessed=False)
    except (ValueError, OSError):
        raise _invalid("has no valid host and port") from None


def resolve(base: str, reference: str | bytes) -> Target:
    """Where a link or a Location header leads, by the WHATWG rules. Raises PageError."""
    if isinstance(reference, bytes):
        reference = quote_from_bytes(reference, safe=bytes(range(128)))
    try:
        return parse_target(join_url(base, reference))
    except ValueError:
        raise _invalid("is no URL") from None


def request_target(url: str) -> str:
    """The path and query of a URL, as they are sent: a last ? or ; stays."""
    return "/" + _BEFORE_PATH.sub("", url.partition("#")[0], count=1)


def unwrap(written: str) -> str:
    """Drop the spaces and quotes around a URL."""
    text = written.strip(_WRAPPING)
    while len(text) > 1 and _QUOTES.get(text[0]) == text[-1]:
        text = text[1:-1].strip(_WRAPPING)
    return text


@lru_cache(maxsize=1024)  # each URL in flight is asked about several times
def origin_of(url: str) -> str:
    """Scheme, host and port of a Target's URL."""
    if plain := _PLAIN_ORIGIN.match(url):
        return plain[0]
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def without_credentials(url: str) -> str:
    scheme, _, rest = url.partition("://")
    netloc, slash, path = rest.partition("/")
    return f"{scheme}://{netloc.rpartition('@')[2]}{slash}{path}"


def mask_passwords(text: str) -> str:
    """Hide the password or token of each URL in the text, usable or not."""
    return _PASSWORD.sub(r"\1\2:***@", _TOKEN.sub(r"\1***@", text)) if "@" in text else text


def shown_normalized(normalized: str, url: str) -> str:
    """A URL's normalized form as a row may show it: with its user name, unless that is a token."""
    return mask_passwords(normalized) if "@" in normalized and _TOKEN.search(url) else normalized


def _invalid(why: str) -> PageError:
    return PageError(rejected("invalid_url", f"The entry {why}; correct it in the list."))


def _plain_target(text: str) -> Target | None:
    """Most URLs have nothing to escape or resolve, and need no library to find that out."""
    if not (plain := _PLAIN.fullmatch(text)):
        return None
    before_query, scheme, host, port, query = plain.groups()
    has_odd_port = port and (int(port) == DEFAULT_PORTS[scheme] or int(port) >= 2**16)
    if has_odd_port or _ascii_host(host) != host:
        return None
    return Target(text, host, before_query + _normalized_query(query or ""), False)


def _target(text: str, scheme_guessed: bool) -> Target:
    parts = urlsplit(text)
    host = _ascii_host(parts.hostname or "")
    named = "." in host or ":" in host or host == "localhost" or parts.port
    if parts.port == 0 or (scheme_guessed and (not named or _looks_like_no_url(text, host))):
        raise ValueError(text)
    address = f"[{host}]" if ":" in host else host
    if parts.port not in (None, DEFAULT_PORTS[parts.scheme]):
        address += f":{parts.port}"
    userinfo = parts.netloc.rpartition("@")[0]
    rest = text[len(parts.scheme) + 3 + len(parts.netloc) :]
    if not rest.startswith("/"):
        rest = "/" + rest
    # Keys are stored, so they keep w3lib's escaping, which is stricter than a browser's.
    strict = safe_url_string(f"{parts.scheme}://{userinfo}{'@' if userinfo else ''}{address}{rest}")
    site = "/".join(strict.split("/", 3)[:3])
    url = site + normalize_url(_ANY_SITE + rest).removeprefix(_ANY_SITE)
    return Target(url, host, _normalized(strict, address), scheme_guessed)


def _looks_like_no_url(text: str, host: str) -> bool:
    """Without a scheme, mail addresses and numbers such as 12.50 are not hosts."""
    netloc = urlsplit(text).netloc
    return "@" in netloc or (bool(_NUMERIC_HOST.fullmatch(host)) and host not in netloc)


def _ascii_host(host: str) -> str:
    if ":" in host:
        return str(ip_address(host))
    if not host.isascii():
        # As browsers do; Python's own codec would turn straße.example into another name.
        host = idna.encode(host, uts46=True).decode()
    if len(host) > 254 or not _HOST_NAME.fullmatch(host):
        raise ValueError(host)
    if _NUMERIC_HOST.fullmatch(host):
        return inet_ntoa(inet_aton(host.removesuffix(".")))
    return host


def _normalized(url: str, address: str) -> str:
    """w3lib's canonical form, with the cases that it would wrongly merge kept apart."""
    parts = urlsplit(url)
    user = f"{parts.username}@" if parts.username else ""
    # Hidden from w3lib, which would read an escaped reserved character as the character.
    path = _escapes_normalized(parts.path).replace("%", "%25")
    key = canonicalize_url(f"{parts.scheme}://{user}{address}{path}").replace("%25", "%")
    key += _normalized_query(parts.query)
    if not _ANCHOR.fullmatch(parts.fragment):
        key += "#" + parts.fragment
    return key


def _normalized_query(query: str) -> str:
    """With its question mark, if anything is left of it."""
    if not query:
        return ""
    pairs = [pair for pair in _escapes_normalized(query).split("&") if pair]
    kept = [pair for pair in pairs if ";" in pair or not _TRACKING.fullmatch(_name(pair))]
    # The sort is stable, so repeated names keep their order.
    return "?" + "&".join(sorted(kept, key=_name)) if kept else ""


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _escapes_normalized(text: str) -> str:
    def normalized(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.fullmatch(character) else escape[0].upper()

    return _ESCAPE.sub(normalized, text)
