"""What the result of a request for robots.txt means (RFC 9309, 2.3.1), for a run and for `check`.

A result is the origin's rules, or the outcome that all its pages get instead of being requested.
"""

from collections.abc import Mapping

from batchscraper.model.outcomes import Outcome, failed, is_whole_range, rejected
from batchscraper.net.robots import ALLOW_ALL, MAX_CRAWL_DELAY, MAX_ROBOTS_BYTES, Rules

DISALLOWED = rejected("robots_disallowed", "The site's robots.txt disallows this URL.")

_DEAD_END_REDIRECTS = frozenset({"too_many_redirects", "invalid_url", "private_address"})


def on_response(
    status: int, headers: Mapping[str, str], body: bytes, user_agent: str
) -> Rules | Outcome:
    """For the last response, after redirects."""
    if 200 <= status < 300:
        if is_whole_range(headers) is False and len(body) < MAX_ROBOTS_BYTES:
            detail = "Only a part of the site's robots.txt came, which forbids all; retry later."
            return failed("robots_unreachable", detail)
        return Rules.parse(body, user_agent)
    if 300 <= status < 500 and status != 429:
        return ALLOW_ALL
    detail = f"The site's robots.txt answered {status}, which forbids all; retry later."
    return failed("robots_unreachable", detail)


def on_failure(outcome: Outcome, *, was_redirected: bool) -> Rules | Outcome:
    """For no response. A redirect that cannot be followed counts as a missing robots.txt."""
    return ALLOW_ALL if was_redirected and outcome.reason in _DEAD_END_REDIRECTS else outcome


def crawl_delay(rules: Rules) -> float:
    """The seconds to keep between requests: Crawl-delay, capped."""
    return min(rules.crawl_delay or 0.0, MAX_CRAWL_DELAY)
