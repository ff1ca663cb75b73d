"""The cache: when another batch's response can be reused, or revalidated with the server."""

import time

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.backoff import http_timestamp
from batchscraper.ledger.attempts import Earlier
from batchscraper.model.reasons import Status
from batchscraper.model.traits import Trait


def lookup(batch: ActiveBatch, earlier: list[Earlier], lane: str) -> Earlier | None:
    """A success younger than max_age, or one fetched while this batch was waiting for it."""
    if batch.stored.force or not earlier or earlier[0].status != Status.SUCCESS:
        return None
    newest, options = earlier[0], batch.options
    since = min(time.time() - options.max_age, batch.started_at)
    made_alike = (
        lane in ("auto", newest.lane)
        and newest.has_screenshot == ("screenshot" in options.formats)
        and not options.uses(Trait.NO_CACHE)
    )
    return newest if newest.fetched_at >= since and made_alike else None


def to_revalidate(batch: ActiveBatch, earlier: list[Earlier]) -> Earlier | None:
    """The newest response that was the page, if the server can say that it is unchanged."""
    if batch.stored.force:
        return None
    page = next((each for each in earlier if each.status in ("success", "invalid")), None)
    # What a browser rendered can change under an unchanged document.
    return page if page and page.lane == "http" and validators(page) else None


def validators(earlier: Earlier) -> dict[str, str]:
    """The headers of a conditional request."""
    stored, asked = earlier.headers, {}
    if "etag" in stored:
        asked["If-None-Match"] = stored["etag"]
    modified = http_timestamp(stored.get("last-modified", ""))
    # A date counts whole seconds, so it would hide a change later in the second of the fetch.
    fetched = http_timestamp(stored.get("date", "")) or earlier.fetched_at
    if modified is not None and modified <= fetched - 1:
        asked["If-Modified-Since"] = stored["last-modified"]
    return asked
