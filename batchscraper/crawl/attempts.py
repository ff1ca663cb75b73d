"""Turns a finished fetch into the attempt that the ledger stores."""

import time

from batchscraper.crawl.downloader.fetch import Answer, Fetch, headers_of
from batchscraper.model.attempt import Attempt
from batchscraper.model.compression import pack
from batchscraper.model.outcomes import HTTP_STATUSES
from batchscraper.model.urls import without_credentials


def attempt_of(fetch: Fetch, answer: Answer, cache_key: str | None) -> Attempt:
    download, was_sent = fetch.download, bool(fetch.scheduling.tries)
    attempt = Attempt(
        url=without_credentials(fetch.first_url),
        fetched_at=time.time() if was_sent else None,
        lane=download.lane if was_sent else None,
        robots_decision=fetch.scheduling.robots_decision,
        cache_key=None if download.is_signed_in else cache_key,
        redirects=[{**each, "url": download.shown(each["url"])} for each in download.redirects],
        screenshot=download.screenshot,
    )
    response = answer.response
    if response or (download.last_status or 0) in HTTP_STATUSES:
        attempt.final_url = download.shown(download.url)
        attempt.http_status = response.status if response else download.last_status
    if not response:
        return attempt
    attempt.headers = headers_of(response)
    if response.status == 304 and fetch.earlier and not answer.error:
        renewed = {k: v for k, v in attempt.headers.items() if not k.startswith("content-")}
        attempt.headers = fetch.earlier.headers | renewed
        attempt.unchanged_since = fetch.earlier.attempt_id
    else:
        encoding = attempt.headers.get("content-encoding", "")
        attempt.body, attempt.compression = pack(response.body, encoding)
    return attempt
