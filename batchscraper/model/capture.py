"""A captured response."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypedDict

# A header of our own on a rendered page: where more of it is: scroll, click or frame.
MORE_HEADER = "batchscraper-more"


class Redirect(TypedDict):
    """One hop of a redirect chain."""

    url: str  # the address that redirected
    status: int


@dataclass(frozen=True)  # with slots, it would be slow to pickle
class Capture:
    """A final response with its body: the reader's input."""

    url: str  # the address asked for, without credentials
    final_url: str
    http_status: int
    headers: dict[str, str]  # lower-cased names; repeated ones joined by ", "
    body: bytes  # still compressed: see model.compression
    compression: str = ""
    redirects: list[Redirect] = field(default_factory=list)
    fetched_at: float = 0.0
    lane: str = "http"  # a browser lane's body is the rendered page, as UTF-8


def iso_time(timestamp: float) -> str:
    moment = datetime.fromtimestamp(timestamp, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
