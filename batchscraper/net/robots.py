"""robots.txt, as RFC 9309 defines it, with Crawl-delay."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

MAX_ROBOTS_BYTES = 500 * 1024
MAX_ROBOTS_REDIRECTS = 5
MAX_CRAWL_DELAY = 60

# Wildcards times bytes of the URL. Only a file and a URL made to stall a crawler come near it.
_MAX_SEARCH = 10_000_000

_BYTE_ORDER_MARK = re.compile(rb"\A\xef\xbb?\xbf?")
_UTF16 = re.compile(rb"(?P<little>\xff\xfe|(?:[^\0]\0){2})|\xfe\xff|(?:\0[^\0]){2}")
_RECORD = re.compile(rb"\s*(user[- ]?agent|allow|disallow|crawl-delay)(?:\s*:|\s)(.*)", re.I)
_PRODUCT_TOKEN = re.compile(rb"[a-z_-][a-z0-9_-]*|\*(?!\S)")
_SECONDS = re.compile(rb"\d{1,15}(?:\.\d*)?|\.\d+")
_PATH_AND_QUERY = re.compile(r"(?:[^/?#]*//[^/?#]*)?/?([^#]*)")
# Unescaped, these would change where a path's parts end.
_STRUCTURAL = re.compile(rb"%(?=2f|3f|25)", re.I)
_ESCAPE = re.compile(rb"%[0-9a-f]{2}", re.I)


class _Rule(NamedTuple):
    length: int
    allows: bool
    start: bytes
    rest: tuple[bytes, ...]  # what follows each *
    anchored: bool
    names_query: bool

    @classmethod
    def parse(cls, pattern: bytes, allows: bool) -> "_Rule":
        anchored = pattern.endswith(b"$")
        path, mark, query = pattern.removesuffix(b"$").partition(b"?")
        # Split first: an escaped * or $ stands for itself.
        parts = [_normalize_path(part) for part in path.split(b"*")]
        joined, *later = (unquote_to_bytes(part) for part in query.split(b"*"))
        parts = [*parts[:-1], parts[-1] + mark + joined, *later]
        length = len(b"*".join(parts)) + anchored
        return cls(length, allows, parts[0], tuple(parts[1:]), anchored, bool(mark))

    def matches(self, path: bytes) -> bool:
        """Each part at its first place: no backtracking, however many wildcards there are."""
        if not path.startswith(self.start):
            return False
        position = len(self.start)
        if not self.rest:
            return not self.anchored or position == len(path)
        for part in self.rest:
            position = path.find(part, position)
            if position < 0:
                return False
            position += len(part)
        return not self.anchored or path.endswith(self.rest[-1])


class Rules:
    """The rules and the Crawl-delay of one robots.txt for one user agent."""

    __slots__ = ("_rules", "_wildcards", "crawl_delay")

    def __init__(self, rules: Iterable[_Rule] = (), crawl_delay: float | None = None) -> None:
        # The longest rule decides, and Allow wins a tie.
        self._rules = tuple(sorted(set(rules), reverse=True))
        self._wildcards = sum(len(rule.rest) for rule in self._rules)
        self.crawl_delay = crawl_delay

    @classmethod
    def parse(cls, body: bytes, user_agent: str) -> "Rules":
        rules, delays = [], []
        for key, value in _our_records(body, _token(user_agent.encode())):
            if key == b"crawl-delay":
                if seconds := _SECONDS.match(value):
                    delays.append(float(seconds[0]))
            elif value:
                rules.append(_Rule.parse(value, allows=key == b"allow"))
        return cls(rules, max(delays, default=None))

    def allows(self, url: str) -> bool:
        if not self._rules:
            return True
        found = _PATH_AND_QUERY.match(url)
        assert found  # every part of the pattern is optional
        written = b"/" + found[1].encode(errors="replace")
        if written == b"/robots.txt":
            return True
        if self._wildcards * len(written) > _MAX_SEARCH:
            return False
        plain = with_query = written
        if b"%" in written:
            path, mark, query = written.partition(b"?")
            plain = _normalize_path(written)
            with_query = _normalize_path(path) + mark + unquote_to_bytes(query)
        for rule in self._rules:
            if rule.matches(with_query if rule.names_query else plain):
                return rule.allows
        return True


ALLOW_ALL = Rules()


def _our_records(body: bytes, token: bytes) -> list[tuple[bytes, bytes]]:
    """The records of every group that names the token; without one, those for *."""
    kept: dict[bytes, list[tuple[bytes, bytes]]] = {}
    group: set[bytes] = set()
    # Crawl-delay is not in the RFC and must not end a group, but it is for the agents just named.
    just_named: set[bytes] = set()
    has_rules = after_agent = False
    for key, value in _records(body):
        if key.startswith(b"user"):
            if has_rules:
                group, has_rules = set(), False
            if not after_agent:
                just_named = set()
            if (agent := _token(value)) and agent in (token, b"*"):
                group.add(agent)
                just_named.add(agent)
                kept.setdefault(agent, [])
        else:
            has_rules = has_rules or key != b"crawl-delay"
            for agent in just_named if key == b"crawl-delay" else group:
                kept[agent].append((key, value))
        after_agent = key.startswith(b"user")
    return kept.get(token, kept.get(b"*", []))


def _records(body: bytes) -> Iterator[tuple[bytes, bytes]]:
    lines = as_utf8(body[:MAX_ROBOTS_BYTES]).splitlines(keepends=True)
    if len(body) >= MAX_ROBOTS_BYTES and lines and not lines[-1].endswith((b"\r", b"\n")):
        lines.pop()  # half a rule says something else than the whole
    for line in lines:
        if record := _RECORD.match(line.partition(b"#")[0]):
            yield record[1].lower(), record[2].strip()


def as_utf8(body: bytes) -> bytes:
    """The RFC asks for UTF-8, but Windows tools save UTF-16, with or without its mark."""
    if wide := _UTF16.match(body):
        codec = "utf-16-le" if wide["little"] else "utf-16-be"
        body = body.decode(codec, errors="ignore").encode()
    return _BYTE_ORDER_MARK.sub(b"", body)


def _token(agent: bytes) -> bytes:
    token = _PRODUCT_TOKEN.match(agent.lower())
    return token[0] if token else b""


def _normalize_path(text: bytes) -> bytes:
    """Normalize a path's percent-encoding, so that equal paths compare equal."""
    if b"%" not in text:
        return text
    capitals = _ESCAPE.sub(lambda escape: escape[0].upper(), text)
    return unquote_to_bytes(_STRUCTURAL.sub(b"%25", capitals))
