"""Whether and when a failed attempt is tried again."""

import random
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from batchscraper.model.outcomes import Outcome

FIRST_DELAY = 1.0
MAX_DELAY = 60.0
# A server that asks for more is not waited for; its page is left for `retry`.
MAX_RETRY_AFTER = 120.0


def retry_delay(
    outcome: Outcome, tries: int, retries: int, headers: Mapping[str, str]
) -> float | None:
    """Seconds until the next attempt; None if this outcome stands."""
    asked = retry_after(headers) or 0.0
    if not outcome.is_retried or tries > retries or asked > MAX_RETRY_AFTER:
        return None
    backoff = min(FIRST_DELAY * 2.0 ** (tries - 1), MAX_DELAY)
    return max(asked, backoff * random.uniform(0.8, 1.2))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that Retry-After asks for. A date is measured by the server's own clock."""
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    if (until := http_timestamp(value)) is None:
        return None
    return max(0.0, until - (http_timestamp(headers.get("date", "")) or time.time()))


def http_timestamp(http_date: str) -> float | None:
    try:
        parts = parsedate_tz(http_date)
        return mktime_tz((*parts[:9], parts[9] or 0)) if parts else None
    except (ValueError, OverflowError):
        return None
