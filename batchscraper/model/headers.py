"""A request header given by the user."""

import re
from typing import NamedTuple

from batchscraper.model.errors import InputError
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target

_FORM = re.compile(
    r"(?:(?P<host>[^\s=]*[^\s=:])(?:\s+|=))??(?P<name>[A-Za-z][A-Za-z0-9_-]*):\s*(?P<value>[^\x00-\x1f]*)"
)
_CREDENTIALS = frozenset({"authorization", "cookie"})
_HARMLESS = frozenset({"accept", "accept-language", "cache-control", "dnt", "from", "user-agent"})
TRANSPORT_HEADERS = frozenset({"host", "content-length", "transfer-encoding", "connection"})


class Header(NamedTuple):
    """A request header, for one host or for all."""

    host: str | None  # None for every host of the list
    name: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Header":
        """Read `Name: value` or `HOST=Name: value`. The errors never repeat the value."""
        text = text.strip()
        hosted = re.match(r"[^\s=:]+(?::\d+)?=|\[[0-9a-fA-F:]+\](?::\d+)?=", text)
        host, rest = (hosted[0][:-1], text[hosted.end() :]) if hosted else (None, text)
        form = _FORM.fullmatch(rest)
        if not form:
            raise ValueError("write a header as 'Name: value' or 'HOST=Name: value'")
        if form["name"].lower() in TRANSPORT_HEADERS:
            raise ValueError(f"the header {form['name']} cannot be set")
        try:
            host = host or form["host"]
            return cls(host and parse_target(f"https://{host}").host, form["name"], form["value"])
        except PageError:
            raise ValueError(f"the header {form['name']} names no valid host") from None

    @property
    def is_credential(self) -> bool:
        return self.name.lower() in _CREDENTIALS

    @property
    def is_secret(self) -> bool:
        """Keys hide under any name, so only well-known headers count as harmless."""
        return self.name.lower() not in _HARMLESS

    @property
    def label(self) -> str:
        return f"{self.host}={self.name}" if self.host else self.name


def check_header_hosts(headers: list[Header], has_several_hosts: bool) -> None:
    for header in headers:
        if has_several_hosts and header.is_credential and not header.host:
            raise InputError(
                f"The list has several hosts, so the header {header.name} must name the one it is "
                f"for: 'HOST={header.name}: ...'."
            )
