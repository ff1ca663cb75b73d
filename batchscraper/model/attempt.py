"""One try at fetching a page, redirects included."""

from dataclasses import dataclass, field

from batchscraper.model.capture import Redirect


@dataclass(slots=True)
class Attempt:
    """What one try sent and received, as the ledger stores it."""

    url: str  # without credentials
    fetched_at: float | None  # None when nothing was requested
    lane: str | None
    robots_decision: str | None
    # Attempts with the same cache key were sent alike, so one may be reused for the other.
    # None marks one that was sent with credentials: it is never reused.
    cache_key: str | None = None
    final_url: str | None = None
    redirects: list[Redirect] = field(default_factory=list)
    http_status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None  # None when no final response arrived
    compression: str = ""
    screenshot: bytes | None = None  # PNG
    unchanged_since: int | None = None  # after a 304: the attempt whose body still holds
